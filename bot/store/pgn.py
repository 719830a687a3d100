"""A recorded game as PGN, with clocks and scores as Lichess writes them.

python-chess's writer first builds a tree, which doubles the time of an export.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import chess

from bot.records import GameRecord, MoveRecord
from bot.text import printable

_VARIANTS = {"standard": "Standard", "chess960": "Chess960", "fromPosition": "From Position"}
# In Lichess's words. Any other end is "Normal".
_TERMINATIONS = {
    "started": "Unterminated",
    "outoftime": "Time forfeit",
    "timeout": "Time forfeit",
    "noStart": "Abandoned",
    "aborted": "Abandoned",
    "cheat": "Rules infraction",
    "insufficientMaterialClaim": "Insufficient material",
    "unknownFinish": "Unknown",
}


def as_pgn(record: GameRecord, moves: Sequence[MoveRecord], site: str) -> str:
    tags = "".join(f'[{tag} "{_escaped(value)}"]\n' for tag, value in _tags(record, site))
    # The moves of a variant that we do not play are not kept, and its FEN may not be readable.
    movetext = _movetext(record, moves) if moves else ()
    return f"{tags}\n{' '.join([*movetext, _result(record)])}\n\n"


def termination_of(status: str) -> str:
    """The `Termination` tag for one of Lichess's statuses."""
    return _TERMINATIONS.get(status, "Normal")


def _escaped(value: object) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", printable(" ".join(str(value).split())))


def _movetext(record: GameRecord, moves: Sequence[MoveRecord]) -> Iterator[str]:
    fen = record.initial_fen or chess.STARTING_FEN
    board, needs_number = chess.Board(fen, chess960=record.variant != "standard"), True
    for move in moves:
        if board.turn == chess.WHITE or needs_number:
            yield f"{board.fullmove_number}{'.' if board.turn == chess.WHITE else '...'}"
        yield board.san_and_push(chess.Move.from_uci(move.uci))
        if needs_number := bool(comment := _comment(record, move)):
            yield f"{{ {comment} }}"


def _for_each_side(
    record: GameRecord, suffix: str, ours: object, theirs: object
) -> list[tuple[str, object]]:
    white, black = record.by_color(ours, theirs)
    return [(f"White{suffix}", white), (f"Black{suffix}", black)]


def _tags(record: GameRecord, site: str) -> list[tuple[str, object]]:
    began = datetime.fromtimestamp(record.started_at, UTC)
    change = None if record.rating_change is None else f"{record.rating_change:+d}"
    tags: list[tuple[str, object]] = [
        ("Event", f"{'Rated' if record.rated else 'Casual'} {record.speed} game"),
        ("Site", f"{site}/{record.id}"),
        ("Date", f"{began:%Y.%m.%d}"),
        ("Round", "-"),
        *_for_each_side(record, "", record.account, record.opponent),
        ("Result", _result(record)),
        ("UTCDate", f"{began:%Y.%m.%d}"),
        ("UTCTime", f"{began:%H:%M:%S}"),
        ("Variant", _variant(record)),
        (
            "TimeControl",
            "-" if record.initial_s is None else f"{record.initial_s}+{record.increment_s}",
        ),
        ("Termination", termination_of(record.status)),
        *_for_each_side(record, "Elo", record.rating, record.opponent_rating),
        *_for_each_side(record, "Title", "BOT", record.opponent_title or None),
        *_for_each_side(record, "RatingDiff", change, None),
        ("SetUp", record.initial_fen and "1"),
        ("FEN", record.initial_fen),
    ]
    return [(tag, value) for tag, value in tags if value is not None]


def _variant(record: GameRecord) -> str:
    """Readers take castling with rooks on unusual files only in Chess960."""
    fen = record.initial_fen if record.variant == "fromPosition" and record.plies else None
    if fen and chess.Board(fen, chess960=True).has_chess960_castling_rights():
        return "Chess960"
    return _VARIANTS.get(record.variant, record.variant)


def _result(record: GameRecord) -> str:
    if record.result in ("win", "loss"):
        return "1-0" if (record.result == "win") == (record.color == "white") else "0-1"
    return "1/2-1/2" if record.result == "draw" else "*"


def _comment(record: GameRecord, move: MoveRecord) -> str:
    """`%eval` is from White's side, with the depth after a comma."""
    seen, sign, commands = move.assessment, 1 if record.color == "white" else -1, []
    depth = f",{seen.depth}" if seen.depth else ""
    # It is read as the score after the move, by when one move of a mate of ours has been played.
    if seen.mate_in is not None and seen.mate_in != 1:
        commands.append(f"[%eval #{sign * (seen.mate_in - (seen.mate_in > 0))}{depth}]")
    elif seen.score_cp is not None:
        commands.append(f"[%eval {sign * seen.score_cp / 100:.2f}{depth}]")
    if move.clock_ms is not None:
        minutes, seconds = divmod(max(0, move.clock_ms) // 1000, 60)
        commands.append(f"[%clk {minutes // 60}:{minutes % 60:02}:{seconds:02}]")
    return " ".join(commands)
