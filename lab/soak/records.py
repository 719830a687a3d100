"""Compares the database and the PGN file with the games as the server saw them."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import chess.pgn

from bot.sandbox import Game, wire
from bot.store.archive import Archive, Selection
from lab.simulation import ME


class Ending(NamedTuple):
    plies: int
    rating_change: int | None

    @classmethod
    def of(cls, game: Game) -> "Ending":
        return cls(len(game.moves), wire.summary(game, ME).get("ratingDiff"))


def faults_in_records(played: dict[str, Ending], folder: Path, pgn_file: Path) -> list[str]:
    with closing(Archive(folder)) as archive:
        stored = [
            (game.id, Ending(len(archive.moves(game.id)), game.rating_change))
            for game in list(archive.games(Selection()))
        ]
    faults = _differences("the database", played, stored)
    return faults + _differences(
        "the PGN file", played, _read_pgn(pgn_file) if pgn_file.exists() else []
    )


def _read_pgn(path: Path) -> list[tuple[str, Ending]]:
    found = []
    with path.open() as file:
        while game := chess.pgn.read_game(file):
            tags = game.headers
            change = tags.get("WhiteRatingDiff") or tags.get("BlackRatingDiff")
            plies = -1 if game.errors else sum(1 for _ in game.mainline_moves())
            ending = Ending(plies, None if change is None else int(change))
            found.append((tags["Site"].rpartition("/")[2], ending))
    return found


def _differences(
    where: str, played: dict[str, Ending], found: list[tuple[str, Ending]]
) -> list[str]:
    missing, extra = Counter(played.items()), Counter(found)
    return [
        *(f"{where} lacks {game_id} with {ending}" for game_id, ending in missing - extra),
        *(f"{where} has one too many: {game_id}, {ending}" for game_id, ending in extra - missing),
    ]
