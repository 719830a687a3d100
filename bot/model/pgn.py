"""A game as PGN, with clocks and scores as Lichess writes them."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import chess
import chess.pgn

from bot.common.text import printable
from bot.lichess.variants import variant_of
from bot.model.records import GameRecord, MoveRecord

# These are Lichess's words for the tag. Any other end is "Normal".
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


def as_pgn(
    record: GameRecord,
    moves: Sequence[MoveRecord],
    site: str,
    tags: Mapping[str, object] | None = None,
    remarks: Mapping[int, str] | None = None,
) -> str:
    """`tags` add to the usual ones or replace them. `remarks` are comments on moves, by ply."""
    exporter = chess.pgn.StringExporter(columns=None)
    for tag, value in {**dict(_tags(record, site)), **(tags or {})}.items():
        if value is not None:
            exporter.visit_header(tag, printable(" ".join(str(value).split())))
    exporter.end_headers()
    # The moves of a variant that we do not know are not kept, and its FEN may not be readable.
    fen = record.initial_fen if moves else None
    kind = variant_of(record.variant).board
    board = kind(fen or kind.starting_fen, chess960=record.variant != "standard")
    for ply, move in enumerate(moves):
        exporter.visit_move(board, played := chess.Move.from_uci(move.uci))
        board.push(played)
        if comment := f"{(remarks or {}).get(ply, '')} {_comment(record, move)}".strip():
            exporter.visit_comment(comment)
    exporter.visit_result(_result(record))
    return f"{exporter.result()}\n\n"


def _for_each_side(
    record: GameRecord, suffix: str, ours: object, theirs: object
) -> list[tuple[str, object]]:
    white, black = record.by_color(ours, theirs)
    return [(f"White{suffix}", white), (f"Black{suffix}", black)]


def _tags(record: GameRecord, site: str) -> list[tuple[str, object]]:
    began = datetime.fromtimestamp(record.started_at, UTC)
    change = None if record.rating_change is None else f"{record.rating_change:+d}"
    return [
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
        ("Termination", _TERMINATIONS.get(record.status, "Normal")),
        *_for_each_side(record, "Elo", record.rating, record.opponent_rating),
        *_for_each_side(record, "Title", "BOT", record.opponent_title or None),
        *_for_each_side(record, "RatingDiff", change, None),
        *_for_each_side(record, "PlayedRating", record.played_rating, None),
        *_for_each_side(record, "Engine", record.engine, None),
        ("SetUp", record.initial_fen and "1"),
        ("FEN", record.initial_fen),
    ]


def _variant(record: GameRecord) -> str:
    """PGN readers accept castling with rooks on unusual files only in Chess960."""
    fen = record.initial_fen if record.variant == "fromPosition" and record.plies else None
    if fen and chess.Board(fen, chess960=True).has_chess960_castling_rights():
        return "Chess960"
    return variant_of(record.variant).name


def _result(record: GameRecord) -> str:
    if record.result in ("win", "loss"):
        return "1-0" if (record.result == "win") == (record.color == "white") else "0-1"
    return "1/2-1/2" if record.result == "draw" else "*"


def _comment(record: GameRecord, move: MoveRecord) -> str:
    """`%eval` is from White's side, with the depth after a comma."""
    seen, sign, commands = move.assessment, 1 if record.color == "white" else -1, []
    depth = f",{seen.depth}" if seen.depth else ""
    # Readers take it for the score after the move, when a mate of ours is one move nearer.
    if seen.mate_in is not None and seen.mate_in != 1:
        commands.append(f"[%eval #{sign * (seen.mate_in - (seen.mate_in > 0))}{depth}]")
    elif seen.score_cp is not None:
        commands.append(f"[%eval {sign * seen.score_cp / 100:.2f}{depth}]")
    if move.clock_ms is not None:
        minutes, seconds = divmod(max(0, move.clock_ms) // 1000, 60)
        commands.append(f"[%clk {minutes // 60}:{minutes % 60:02}:{seconds:02}]")
    return " ".join(commands)
