"""How `zeitnot games` prints. Tables are plain text, which is quick and can be piped."""

import csv
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from datetime import datetime

from bot.common.text import clock_text, printable
from bot.model.records import GameRecord
from bot.store.archive import Archive, Selection, Totals

_GAME_HEADINGS = ("Ended", "Game", "Opponent", "As", "Clock", "Kind", "Result", "Moves", "Rating")
_TOTALS_HEADINGS = ("Games", "Won", "Drawn", "Lost", "Score", "Rating")


def print_table(archive: Archive, selection: Selection, most: int) -> None:
    if not (totals := archive.totals(selection)):
        print("No game matches.")
        return
    if rows := [_game_row(game) for game in archive.games(selection, most)]:
        _print_columns([_GAME_HEADINGS, *rows])
    games, won, drawn, lost, score, change = _totals_row(totals[0])
    noun = "game" if games == "1" else "games"
    print(f"{games} {noun}: {won} won, {drawn} drawn, {lost} lost; score {score}, rating {change}")


def print_totals(groups: list[Totals], by: str, form: str, most: int | None) -> None:
    groups = groups if most is None else groups[max(0, len(groups) - most) :]
    if form == "table":
        rows = [(printable(totals.group), *_totals_row(totals)) for totals in groups]
        _print_columns([(by.title(), *_TOTALS_HEADINGS), *rows])
    elif form == "csv":
        _print_csv([field.name for field in fields(Totals)], map(vars, groups))
    else:
        sys.stdout.writelines(json.dumps(vars(totals)) + "\n" for totals in groups)


def export(archive: Archive, selection: Selection, most: int | None, form: str, site: str) -> None:
    games = archive.games(selection, most)
    if form == "csv":
        _print_csv([field.name for field in fields(GameRecord)], map(vars, games))
    elif form == "json":
        for game in games:
            print(json.dumps(vars(game) | {"moves": list(map(asdict, archive.moves(game.id)))}))
    else:
        from bot.model.pgn import as_pgn

        sys.stdout.writelines(as_pgn(game, archive.moves(game.id), site) for game in games)


def _game_row(game: GameRecord) -> tuple[str, ...]:
    rating = f" ({game.opponent_rating})" if game.opponent_rating else ""
    change = "" if game.rating_change is None else f" {game.rating_change:+d}"
    variant = "" if game.variant == "standard" else f" {game.variant}"
    cells = (
        f"{datetime.fromtimestamp(game.ended_at):%Y-%m-%d %H:%M}",
        game.id,
        f"{game.opponent_title} {game.opponent}{rating}".strip(),
        game.color,
        clock_text(game.initial_s, game.increment_s, game.days),
        ("rated" if game.rated else "casual") + variant,
        game.result if game.result == game.status else f"{game.result} ({game.status})",
        (game.plies + 1) // 2,
        f"{game.rating or ''}{change}",
    )
    return tuple(map(printable, cells))


def _totals_row(totals: Totals) -> tuple[str, ...]:
    counts = (f"{count:,}" for count in (totals.games, totals.wins, totals.draws, totals.losses))
    score = "-" if totals.score is None else f"{totals.score:.1%}"
    return *counts, score, f"{totals.rating_change:+d}"


def _print_columns(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sys.stdout.writelines("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def _print_csv(columns: list[str], rows: Iterable[Mapping[str, object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_inert, rows))


def _inert(row: Mapping[str, object]) -> list[object]:
    return [_inert_text(value) if isinstance(value, str) else value for value in row.values()]


def _inert_text(text: str) -> str:
    """A spreadsheet would take some text for a formula."""
    return printable(f"'{text}" if text.startswith(("=", "+", "-", "@")) else text)
