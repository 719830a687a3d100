"""The staged move picker: it returns moves best first, and generates them only when needed.

A variant's forcing moves go through the same stages as the noisy ones.
"""

from typing import Final

from ..board.bitboards import has_square
from ..board.moves import MAX_MOVES, NO_MOVE, Move, is_noisy, promotion_of, to_square
from ..board.position import moved_piece
from ..board.types import NO_PIECE_TYPE, PIECE_TYPES, QUEEN, Bitboard, Score, type_of
from ..board.variant import ANTICHESS, STANDARD, VARIANT
from ..dialect import Int, array, inline, kernel, struct, tail
from ..variants.rules import find_threats, generate_noisy_moves, generate_quiet_moves, is_legal
from ..variants.tactics import HAS_FORCING_MOVES, add_forcing_moves, gains_at_least, immediate_gain
from .history_tables import capture_history_entry
from .move_hints import MoveHints, find_hints, hint_score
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
INDEX_SPAN: Final[Int] = 1 << MAX_MOVES.bit_length()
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
    if HAS_FORCING_MOVES:
        wants_forcing: bool
        # The squares that make a quiet move forcing, by piece type.
        forcing_targets = array(Bitboard, PIECE_TYPES)


@inline
def init_picker(
    picker: MovePicker,
    node: Node,
    tt_move: Move,
    wants_quiet: bool,
    wants_forcing: bool,
    see_threshold: Score,
) -> None:
    find_threats(node.pos)
    picker.stage = STAGE_TT_MOVE
    picker.bad_count = 0
    picker.bad_cursor = 0
    picker.tt_move = tt_move if wants_quiet or is_noisy(tt_move) else NO_MOVE
    picker.killer = node.killer
    picker.wants_quiet = wants_quiet
    picker.see_threshold = see_threshold
    if HAS_FORCING_MOVES:
        picker.wants_forcing = wants_forcing or wants_quiet


@inline
def is_forcing(picker: MovePicker, node: Node, quiet: Move) -> bool:
    """Ask this only of a picker that wants quiet moves, once it is past the TT move."""
    return HAS_FORCING_MOVES and has_square(
        picker.forcing_targets[type_of(moved_piece(node.pos, quiet))], to_square(quiet)
    )


@inline
def score_noisy_move(thread: ThreadData, node: Node, move: Move) -> Int:
    """Score by the most valuable victim, plus capture history."""
    if HAS_FORCING_MOVES and not is_noisy(move):
        return quiet_history(thread, node, move) >> 1
    gain = immediate_gain(node.pos, move)
    return MVV_WEIGHT * gain + capture_history_entry(thread.history, node.pos, move)[0]


@inline
def generate_and_score(picker: MovePicker, thread: ThreadData, node: Node, noisy: bool) -> None:
    hints = MoveHints()
    pos = node.pos
    if VARIANT == STANDARD and not noisy:
        find_hints(hints, pos)
    count = (
        generate_noisy_moves(pos, picker.moves)
        if noisy
        else generate_quiet_moves(pos, picker.moves)
    )
    if HAS_FORCING_MOVES and noisy and picker.wants_forcing:
        count = add_forcing_moves(pos, picker.moves, count, picker.forcing_targets)
    picker.count = picker.remaining = count
    padding = tail(picker.scores, count & -SCORE_LANES)
    for lane in range(SCORE_LANES):
        padding[lane] = PICKED
    for index in range(count):
        move = picker.moves[index]
        score = score_noisy_move(thread, node, move) if noisy else quiet_history(thread, node, move)
        if VARIANT == STANDARD and not noisy:
            score += hint_score(hints, thread.margins, pos, move)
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
def next_good_noisy_move(picker: MovePicker, thread: ThreadData, node: Node) -> Move:
    while picker.remaining:
        move = pick_best(picker)
        if move == picker.tt_move:
            continue
        underpromotes = VARIANT != ANTICHESS and NO_PIECE_TYPE < promotion_of(move) < QUEEN
        # A forcing move need not win material.
        threshold = 0 if HAS_FORCING_MOVES and not is_noisy(move) else picker.see_threshold
        if not underpromotes and gains_at_least(node.pos, move, threshold):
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
        move = next_good_noisy_move(picker, thread, node)
        if move:
            return move
        picker.stage = STAGE_KILLER
    if not picker.wants_quiet:
        picker.stage = STAGE_BAD_NOISY
    if picker.stage == STAGE_KILLER:
        picker.stage = STAGE_GENERATE_QUIET
        is_new = picker.killer != picker.tt_move and not is_forcing(picker, node, picker.killer)
        if is_new and is_legal(node.pos, picker.killer):
            return picker.killer
    if picker.stage == STAGE_GENERATE_QUIET:
        picker.stage = STAGE_QUIET
        generate_and_score(picker, thread, node, False)
    if picker.stage == STAGE_QUIET:
        while picker.remaining:
            move = pick_best(picker)
            if (
                move != picker.tt_move
                and move != picker.killer
                and not is_forcing(picker, node, move)
            ):
                return move
        picker.stage = STAGE_BAD_NOISY
    if picker.bad_cursor == picker.bad_count:
        return NO_MOVE
    picker.bad_cursor += 1
    return picker.bad_moves[picker.bad_cursor - 1]
