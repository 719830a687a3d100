"""The positional features that a review can name, each with the rows that say what it is worth."""

from collections.abc import Iterator
from typing import NamedTuple

import chess
from chess import Board, Color

from engine.coach.words import kind, listed, piece, side
from engine.explanation.rows import Breakdown

ROWS_BY_TOPIC = {
    "pawn structure": ("isolated_pawn", "doubled_pawn", "backward_pawn", "pawn_chain"),
    "a passed pawn": (
        "passed_pawn",
        "passer_blocked",
        "passer_held_up",
        "passer_free_path",
        "unstoppable_passer",
        "king_escorts_passer",
        "king_stops_passer",
    ),
    "an outpost": ("outpost", "knight_placement"),
    "rook activity": (
        "rook_open_file",
        "rook_half_open_file",
        "rook_seventh_rank",
        "rook_mobility",
    ),
    "a misplaced knight": ("knight_placement", "knight_mobility"),
    "a shut-in bishop": ("bishop_placement", "bishop_mobility", "bad_bishop", "long_diagonal"),
    "the bishop pair": ("bishop_pair",),
    "king safety": (
        "king_placement",
        "pawn_shelter",
        "king_open_file",
        "king_attackers",
        "king_zone_pressure",
        "weak_king_squares",
        "safe_check",
        "king_exposure",
    ),
    "development": ("knight_placement", "bishop_placement", "knight_mobility", "bishop_mobility"),
    "the centre": ("centre_control", "space", "pawn_placement", "pawn_phalanx"),
    "king activity": ("king_activity", "king_near_pawns"),
}
# The phase is 1 with all pieces on the board. Kings are in danger above this, and active below.
ENDGAME_PHASE = 0.35
LAST_OPENING_MOVE = 15
SHUT_IN_SQUARES = 2


class Feature(NamedTuple):
    topic: str
    favours: Color
    # Two positions share a feature if this agrees too, even when its piece has moved.
    key: object
    words: str


def features(board: Board, rows: Breakdown) -> Iterator[Feature]:
    yield from _features_of_rows(board, rows)
    for color in chess.COLORS:
        yield from _bishop_pair(board, color)
        yield from _bad_pieces(board, color)
        if rows.phase > ENDGAME_PHASE:
            yield from _king_in_danger(board, color)
            yield from _opening_features(board, color)
        else:
            yield from _active_king(board, color)


def _features_of_rows(board: Board, rows: Breakdown) -> Iterator[Feature]:
    # Doubled pawns are the plainer name for a weakness that has several.
    for row in sorted(rows.rows, key=lambda row: row.id != "doubled_pawn"):
        for name in row.squares:
            square = chess.parse_square(name)
            if (color := board.color_at(square)) is None:
                continue
            owner, file = side(color), name[0]
            match row.id:
                case "isolated_pawn" | "backward_pawn":
                    what = "an isolated" if row.id == "isolated_pawn" else "a backward"
                    words = f"{owner} has {what} pawn on {name}"
                    yield Feature("pawn structure", not color, (row.id, file), words)
                case "doubled_pawn":
                    words = f"{owner} has doubled pawns on the {file}-file"
                    yield Feature("pawn structure", not color, (row.id, file), words)
                case "passed_pawn":
                    words = f"{owner} has a passed pawn on {name}"
                    is_far = _rank_for(color, square) >= 5
                    yield Feature("a passed pawn", color, name if is_far else file, words)
                case "outpost":
                    words = f"{owner}'s {kind(board, square)} has an outpost on {name}"
                    yield Feature("an outpost", color, name, words)
                case "rook_open_file":
                    words = f"{owner}'s rook on {name} has an open file"
                    yield Feature("rook activity", color, file, words)
                case "rook_seventh_rank":
                    words = f"{owner}'s rook on {name} has reached the seventh rank"
                    yield Feature("rook activity", color, row.id, words)


def _bishop_pair(board: Board, color: Color) -> Iterator[Feature]:
    if len(board.pieces(chess.BISHOP, color)) > 1 >= len(board.pieces(chess.BISHOP, not color)):
        yield Feature("the bishop pair", color, None, f"only {side(color)} has the bishop pair")


def _bad_pieces(board: Board, color: Color) -> Iterator[Feature]:
    for square in board.pieces(chess.KNIGHT, color) & (chess.BB_FILE_A | chess.BB_FILE_H):
        words = f"{side(color)}'s knight on {chess.square_name(square)} is at the edge of the board"
        yield Feature("a misplaced knight", not color, chess.square_file(square), words)
    for square in board.pieces(chess.BISHOP, color) - chess.BB_BACKRANKS:
        if len(board.attacks(square) - board.occupied_co[color]) <= SHUT_IN_SQUARES:
            words = f"{side(color)}'s bishop on {chess.square_name(square)} is shut in"
            yield Feature("a shut-in bishop", not color, square, words)


def _king_in_danger(board: Board, color: Color) -> Iterator[Feature]:
    king = _king(board, color)
    around, file = chess.BB_KING_ATTACKS[king], chess.square_file(king)
    enemies = chess.SquareSet(board.occupied_co[not color] & ~board.pawns & ~board.kings)
    whose = f"{side(color)}'s king on {chess.square_name(king)}"
    if len(attackers := [each for each in enemies if board.attacks_mask(each) & around]) > 1:
        words = f"{listed(piece(board, each) for each in attackers)} bear down on {whose}"
        yield Feature("king safety", not color, len(attackers), words)
    if board.has_castling_rights(color) or not board.pieces(chess.QUEEN, not color):
        return
    if chess.FILE_NAMES[file] in "def" and board.fullmove_number <= LAST_OPENING_MOVE:
        yield Feature("king safety", not color, "centre", f"{whose} can no longer castle")
    elif not board.pieces(chess.PAWN, color) & chess.BB_FILES[file]:
        yield Feature("king safety", not color, "file", f"{whose} has no pawn on its file")


def _opening_features(board: Board, color: Color) -> Iterator[Feature]:
    if board.fullmove_number > LAST_OPENING_MOVE:
        return
    ours, theirs = (_undeveloped(board, each) for each in (color, not color))
    if len(ours) > len(theirs) + 1:
        waiting = listed(piece(board, square) for square in ours)
        yield Feature("development", not color, None, f"{side(color)} has yet to develop {waiting}")
    centre = board.pieces(chess.PAWN, color) & chess.BB_CENTER
    if len(centre) > 1 >= len(board.pieces(chess.PAWN, not color) & chess.BB_CENTER):
        words = f"{side(color)} holds the centre with pawns on"
        yield Feature(
            "the centre", color, None, f"{words} {listed(map(chess.square_name, centre))}"
        )


def _undeveloped(board: Board, color: Color) -> list[chess.Square]:
    minors = chess.SquareSet(board.occupied_co[color] & (board.knights | board.bishops))
    return [square for square in minors if _rank_for(color, square) == 0]


def _active_king(board: Board, color: Color) -> Iterator[Feature]:
    ours, theirs = _king(board, color), _king(board, not color)
    if steps_to_centre(ours) + 1 < steps_to_centre(theirs):
        words = (
            f"{side(color)}'s king on {chess.square_name(ours)} is nearer to the centre than"
            f" {side(not color)}'s king on {chess.square_name(theirs)}"
        )
        yield Feature("king activity", color, None, words)


def steps_to_centre(square: chess.Square) -> int:
    return min(chess.square_distance(square, each) for each in chess.SquareSet(chess.BB_CENTER))


def _king(board: Board, color: Color) -> chess.Square:
    king = board.king(color)
    assert king is not None
    return king


def _rank_for(color: Color, square: chess.Square) -> int:
    return chess.square_rank(square if color == chess.WHITE else chess.square_mirror(square))
