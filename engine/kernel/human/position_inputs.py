"""The record of a position: who is playing, how the game stands, and where the pieces are."""

from typing import Final

from ..board.bitboards import has_square
from ..board.position import occupied_squares, pieces_of
from ..board.see import SEE_VALUES
from ..board.types import (
    COLOURS,
    FIFTY_MOVES,
    PAWN,
    QUEEN,
    WHITE,
    colour_of,
    is_mate,
    relative_square,
    type_of,
)
from ..dialect import I16, Array, Int, inline, kernel, squares
from ..intrinsics import popcount
from .architecture import (
    FIRST_PIECE_FEATURE,
    FIRST_RECENT_FEATURE,
    PIECE_SQUARES,
    POSITION_INPUTS,
    POSITION_RECORD,
    RAPID_SECONDS,
)
from .move_scores import row_at
from .recent_moves import (
    RECENT_CAPTURED,
    RECENT_FROM,
    RECENT_MOVED,
    RECENT_MOVES,
    RECENT_TO,
    recent_move,
)
from .records import Record, add_count, add_flag, add_number, add_squashed, pad_record, start_record
from .score_columns import ROW_DEEP, ROW_QUIET, ROW_SHALLOW, ROW_STATIC
from .situation import Situation, highest_value, material_of

MIDDLE_RATING: Final[Int] = 1500


@inline
def add_standing(record: Record, situation: Situation) -> None:
    best = situation.best
    null_row = row_at(situation.rows, situation.move_count)
    add_squashed(record, best[ROW_DEEP], 300)
    add_squashed(record, abs(best[ROW_DEEP]), 300)
    add_squashed(record, best[ROW_DEEP], 1500)
    add_flag(record, is_mate(best[ROW_DEEP]) and best[ROW_DEEP] > 0)
    add_squashed(record, best[ROW_QUIET], 300)
    add_squashed(record, best[ROW_DEEP] - best[ROW_QUIET], 200)
    add_squashed(record, best[ROW_QUIET] - null_row[ROW_STATIC], 200)
    add_squashed(record, null_row[ROW_STATIC] - null_row[ROW_QUIET], 200)
    add_squashed(record, best[ROW_SHALLOW] - null_row[ROW_SHALLOW], 200)
    add_flag(record, is_mate(null_row[ROW_SHALLOW]) and null_row[ROW_SHALLOW] < 0)


@inline
def add_material(record: Record, situation: Situation) -> None:
    pos = situation.pos
    add_squashed(record, material_of(pos, pos.side) - material_of(pos, pos.side ^ 1), 400)
    for side in range(COLOURS):
        colour = pos.side ^ side
        add_count(record, material_of(pos, colour), 4000)
        add_count(record, popcount(pieces_of(pos, colour, PAWN)), 8)
        add_flag(record, pieces_of(pos, colour, QUEEN) != 0)
        add_flag(record, pos.castling_rooks & pos.by_colour[colour] != 0)
        add_count(record, highest_value(pos, situation.attack_map.hanging[colour]), 500)


@inline
def add_board_features(record: Record, situation: Situation) -> None:
    pos = situation.pos
    for square in squares(occupied_squares(pos)):
        colour = colour_of(pos.board[square])
        is_attacked = has_square(situation.attack_map.attacked[colour ^ 1][0], square)
        table = FIRST_PIECE_FEATURE + (2 * (colour ^ pos.side) + is_attacked) * PIECE_SQUARES
        piece_type = type_of(pos.board[square])
        add_number(record, table + (piece_type - PAWN) * 64 + relative_square(pos.side, square))
    for age in range(RECENT_MOVES):
        move = recent_move(situation.recent, age)
        if move[RECENT_MOVED]:
            table = FIRST_RECENT_FEATURE + 2 * 64 * age
            add_number(record, table + relative_square(pos.side, move[RECENT_FROM]))
            add_number(record, table + 64 + relative_square(pos.side, move[RECENT_TO]))


@kernel
def write_position_record(
    numbers: Array[I16], situation: Situation, rating: Int, estimated_seconds: Int
) -> None:
    record = Record()
    pos = situation.pos
    last_move = recent_move(situation.recent, 0)
    start_record(record, numbers)
    # The constant serves as the bias.
    add_flag(record, True)
    add_count(record, rating - MIDDLE_RATING, 400)
    add_squashed(record, estimated_seconds - RAPID_SECONDS, RAPID_SECONDS)
    add_flag(record, pos.side == WHITE)
    add_flag(record, pos.checkers != 0)
    add_squashed(record, min(pos.halfmove_clock, FIFTY_MOVES), 10)
    add_squashed(record, situation.move_count, 20)
    add_flag(record, last_move[RECENT_MOVED] != 0)
    add_count(record, SEE_VALUES[last_move[RECENT_CAPTURED]], 500)
    add_count(record, SEE_VALUES[recent_move(situation.recent, 1)[RECENT_CAPTURED]], 500)
    add_standing(record, situation)
    add_material(record, situation)
    pad_record(record, POSITION_INPUTS)
    add_board_features(record, situation)
    pad_record(record, POSITION_RECORD)
