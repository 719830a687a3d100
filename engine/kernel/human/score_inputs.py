"""The inputs that tell what the search found for a move, and how easily a person would see it."""

from ..board.attacks import DISTANCE
from ..board.bitboards import has_square
from ..board.moves import from_square, is_noisy, to_square
from ..board.position import Position, king_square, occupied_squares
from ..board.see import SEE_VALUES
from ..board.types import DRAW, MATE, PAWN, Score, is_mate, relative_rank, type_of
from ..dialect import I16, Array, Int, inline, kernel
from .architecture import UNIT
from .move_scores import MAX_SCORED_DEPTH, move_in, row_at
from .recent_moves import RECENT_MOVED, RECENT_TO, recent_move
from .records import Record, add_count, add_flag, add_number, add_squashed, soften, squash
from .score_columns import (
    ROW_DEEP,
    ROW_DEPTH,
    ROW_MOVE,
    ROW_QUIET,
    ROW_REPEATS,
    ROW_REPLY,
    ROW_SHALLOW,
    ROW_STATIC,
    ROW_THREAT,
)
from .situation import Situation, attacks_from


@inline
def rank_in_column(situation: Situation, column: Int, score: Score) -> Int:
    """Return the number of moves that score higher."""
    better = 0
    for index in range(situation.move_count):
        better += row_at(situation.rows, index)[column] > score
    return better


@kernel
def add_losses(record: Record, situation: Situation, row: Array[I16]) -> None:
    """Add what the move loses against the best one at each depth, on several scales."""
    for column in range(ROW_STATIC, ROW_DEEP + 1):
        best = situation.best[column]
        add_squashed(record, best - row[column], 30)
        add_squashed(record, best - row[column], 300)
        add_number(record, 2 * (soften(best) - soften(row[column])))
        add_number(record, UNIT - squash(rank_in_column(situation, column, row[column]), 2))
    add_squashed(record, row[ROW_STATIC] - row[ROW_QUIET], 200)
    add_squashed(record, row[ROW_QUIET] - row[ROW_SHALLOW], 100)
    add_squashed(record, row[ROW_SHALLOW] - row[ROW_DEEP], 100)
    add_squashed(record, row[ROW_DEEP], 150)


@kernel
def add_outcomes(record: Record, situation: Situation, row: Array[I16]) -> None:
    """Add what the move threatens, and whether it mates, is mated or draws."""
    deep = row[ROW_DEEP]
    add_squashed(record, row[ROW_THREAT] - row[ROW_STATIC], 200)
    add_squashed(record, row[ROW_THREAT] - situation.best[ROW_QUIET], 200)
    add_flag(record, is_mate(row[ROW_THREAT]) and row[ROW_THREAT] > 0)
    add_flag(record, deep == MATE - 1)
    add_number(record, 2 * (UNIT - squash(MATE - deep, 4)) if is_mate(deep) and deep > 0 else 0)
    add_number(record, 2 * (UNIT - squash(MATE + deep, 4)) if is_mate(deep) and deep < 0 else 0)
    add_flag(record, row[ROW_DEPTH] == MAX_SCORED_DEPTH and row[ROW_STATIC] == DRAW)
    add_flag(record, row[ROW_REPEATS] != 0)


@kernel
def add_reply(record: Record, situation: Situation, row: Array[I16], after: Position) -> None:
    """Describe the best reply, since a long or backward refutation is the easiest to overlook."""
    move = move_in(row, ROW_MOVE)
    reply = move_in(row, ROW_REPLY)
    origin = from_square(reply)
    target = to_square(reply)
    last_move = recent_move(situation.recent, 0)
    is_known = reply != 0
    attacks = attacks_from(after.board[origin], target, occupied_squares(after)) if is_known else 0
    add_flag(record, is_noisy(reply))
    add_count(record, SEE_VALUES[type_of(after.board[target])] if is_noisy(reply) else 0, 500)
    add_flag(record, is_known and target == to_square(move))
    add_flag(record, has_square(attacks, king_square(after, after.side ^ 1)))
    add_flag(record, is_known and type_of(after.board[origin]) == PAWN)
    add_count(record, DISTANCE[origin][target], 3)
    add_flag(record, relative_rank(after.side, target) < relative_rank(after.side, origin))
    add_flag(record, is_known and last_move[RECENT_MOVED] != 0 and origin == last_move[RECENT_TO])

    # The reply to the null move is the opponent's threat.
    threat = move_in(row_at(situation.rows, situation.move_count), ROW_REPLY)
    has_threat = threat != 0 and not situation.pos.checkers
    add_flag(record, has_threat and reply == threat)
    add_flag(record, has_threat and from_square(move) == to_square(threat))
    add_flag(record, has_threat and to_square(move) == from_square(threat))
