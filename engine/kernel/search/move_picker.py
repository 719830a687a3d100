"""The staged move picker: it returns moves best first, and generates them only when needed."""

from typing import Final

from ..board.legality import is_legal
from ..board.movegen import generate_noisy_moves, generate_quiet_moves
from ..board.moves import MAX_MOVES, NO_MOVE, Move, is_noisy, promotion_of
from ..board.position import captured_type, find_threats
from ..board.see import SEE_VALUES, see_ge
from ..board.types import NO_PIECE_TYPE, QUEEN, Score
from ..dialect import Int, array, inline, kernel, struct, tail
from .history_tables import capture_history_entry
from .move_history import prefetch_continuation_history, quiet_history
from .stack import Node, ThreadData

STAGE_TT_MOVE: Final[Int] = 0
STAGE_GENERATE_NOISY: Final[Int] = 1
STAGE_GOOD_NOISY: Final[Int] = 2
STAGE_KILLER: Final[Int] = 3
STAGE_GENERATE_QUIET: Final[Int] = 4
STAGE_QUIET: Final[Int] = 5
STAGE_BAD_NOISY: Final[Int] = 6

# A move's index is stored in the low bits of its score, so that one maximum finds both.
INDEX_SPAN: Final[Int] = 512
# Most valuable victim: the history points that a centipawn of captured material is worth.
MVV_WEIGHT: Final[Int] = 24


# Scores are scanned this many at a time, and padded so that the scan needs no remainder.
SCORE_LANES: Final[Int] = 16
PICKED: Final[Int] = -(1 << 31) + 1


@struct
class MovePicker:
    moves = array(Move, MAX_MOVES)
    scores = array(Int, MAX_MOVES + SCORE_LANES)
    count: Int
    remaining: Int
    # Noisy moves that fail the static exchange test wait here until the last stage.
    bad_moves = array(Move, MAX_MOVES)
    bad_count: Int
    bad_cursor: Int
    stage: Int
    tt_move: Move
    killer: Move
    wants_quiet: bool
    # A noisy move is good if its static exchange gains at least this.
    see_threshold: Score


@inline
def init_picker(
    picker: MovePicker, node: Node, tt_move: Move, wants_quiet: bool, see_threshold: Score
) -> None:
    find_threats(node.pos)
    picker.stage = STAGE_TT_MOVE
    picker.bad_count = 0
    picker.bad_cursor = 0
    picker.tt_move = tt_move if wants_quiet or is_noisy(tt_move) else NO_MOVE
    picker.killer = node.killer
    picker.wants_quiet = wants_quiet
    picker.see_threshold = see_threshold


@inline
def score_noisy_move(thread: ThreadData, node: Node, move: Move) -> Int:
    """Score by the most valuable victim, plus capture history."""
    gain = SEE_VALUES[captured_type(node.pos, move)] + SEE_VALUES[promotion_of(move)]
    return MVV_WEIGHT * gain + capture_history_entry(thread.history, node.pos, move)[0]


@inline
def generate_and_score(picker: MovePicker, thread: ThreadData, node: Node, noisy: bool) -> None:
    pos = node.pos
    count = (
        generate_noisy_moves(pos, picker.moves)
        if noisy
        else generate_quiet_moves(pos, picker.moves)
    )
    picker.count = picker.remaining = count
    padding = tail(picker.scores, count & -SCORE_LANES)
    for lane in range(SCORE_LANES):
        padding[lane] = PICKED
    for index in range(count):
        move = picker.moves[index]
        score = score_noisy_move(thread, node, move) if noisy else quiet_history(thread, node, move)
        picker.scores[index] = score * INDEX_SPAN + index


@inline
def pick_best(picker: MovePicker) -> Move:
    best = PICKED
    for index in range((picker.count + SCORE_LANES - 1) & -SCORE_LANES):
        best = max(best, picker.scores[index])
    picker.scores[best & (INDEX_SPAN - 1)] = PICKED
    picker.remaining -= 1
    return picker.moves[best & (INDEX_SPAN - 1)]


@inline
def next_good_noisy_move(picker: MovePicker, node: Node) -> Move:
    while picker.remaining:
        move = pick_best(picker)
        if move == picker.tt_move:
            continue
        underpromotes = NO_PIECE_TYPE < promotion_of(move) < QUEEN
        if not underpromotes and see_ge(node.pos, move, picker.see_threshold):
            return move
        picker.bad_moves[picker.bad_count] = move
        picker.bad_count += 1
    return NO_MOVE


@kernel
def next_move(picker: MovePicker, thread: ThreadData, node: Node) -> Move:
    """Return a legal move that has not been returned yet, or NO_MOVE."""
    if picker.stage == STAGE_TT_MOVE:
        picker.stage = STAGE_GENERATE_NOISY
        if picker.tt_move and is_legal(node.pos, picker.tt_move):
            return picker.tt_move
    if picker.stage == STAGE_GENERATE_NOISY:
        picker.stage = STAGE_GOOD_NOISY
        if picker.wants_quiet:
            prefetch_continuation_history(node)
        generate_and_score(picker, thread, node, True)
    if picker.stage == STAGE_GOOD_NOISY:
        move = next_good_noisy_move(picker, node)
        if move:
            return move
        picker.stage = STAGE_KILLER
    if not picker.wants_quiet:
        picker.stage = STAGE_BAD_NOISY
    if picker.stage == STAGE_KILLER:
        picker.stage = STAGE_GENERATE_QUIET
        if picker.killer != picker.tt_move and is_legal(node.pos, picker.killer):
            return picker.killer
    if picker.stage == STAGE_GENERATE_QUIET:
        picker.stage = STAGE_QUIET
        generate_and_score(picker, thread, node, False)
    if picker.stage == STAGE_QUIET:
        while picker.remaining:
            move = pick_best(picker)
            if move != picker.tt_move and move != picker.killer:
                return move
        picker.stage = STAGE_BAD_NOISY
    if picker.bad_cursor == picker.bad_count:
        return NO_MOVE
    picker.bad_cursor += 1
    return picker.bad_moves[picker.bad_cursor - 1]
