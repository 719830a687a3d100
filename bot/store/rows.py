"""Records as rows, and back."""

import sqlite3
from dataclasses import fields

from bot.records import Assessment, GameRecord, MoveRecord

GAME_COLUMNS = tuple(field.name for field in fields(GameRecord))


def game_values(game: GameRecord) -> list[object]:
    return [getattr(game, column) for column in GAME_COLUMNS]


def game_from(row: sqlite3.Row) -> GameRecord:
    values = dict(zip(row.keys(), row, strict=True))
    values["rated"] = bool(values["rated"])
    return GameRecord(**values)


def move_values(game_id: str, ply: int, move: MoveRecord) -> tuple[object, ...]:
    seen = move.assessment
    played = (game_id, ply, move.uci, move.clock_ms, move.source, move.think_ms)
    return (*played, seen.score_cp, seen.mate_in, seen.depth, seen.table_result)


def move_from(row: sqlite3.Row) -> MoveRecord:
    seen = Assessment(row["score_cp"], row["mate_in"], row["depth"], row["table_result"])
    return MoveRecord(row["uci"], row["clock_ms"], row["source"], row["think_ms"], seen)
