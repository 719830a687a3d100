"""The rules of the variant that this build plays: its moves, and how a position ends the game."""

from ..board.blocked_pawns import has_only_stuck_pawns
from ..board.checks import find_checks_and_pins, gives_check, standard_threats
from ..board.legality import is_legal_in_standard
from ..board.make_move import make_standard_move, switch_side
from ..board.movegen import WANT_NOISY, WANT_QUIET, standard_moves
from ..board.moves import MAX_MOVES, Move
from ..board.position import Position, occupied_squares
from ..board.types import DRAWN, KING, LOST, UNDECIDED, WHITE, WON, Outcome
from ..board.variant import (
    ANTICHESS,
    ATOMIC,
    CRAZYHOUSE,
    HORDE,
    KING_OF_THE_HILL,
    RACING_KINGS,
    STANDARD,
    THREE_CHECK,
    VARIANT,
)
from ..dialect import Array, Int, array, inline, kernel
from .antichess import (
    antichess_moves,
    attacks_of_side,
    find_compulsory_captures,
    is_dead_in_antichess,
    is_legal_in_antichess,
    make_antichess_move,
)
from .atomic import (
    atomic_moves,
    atomic_outcome,
    atomic_threats,
    find_atomic_checks,
    is_dead_in_atomic,
    is_legal_in_atomic,
    make_atomic_move,
)
from .crazyhouse import crazyhouse_moves, is_legal_in_crazyhouse, make_crazyhouse_move
from .horde import (
    find_horde_checks,
    horde_moves,
    horde_outcome,
    horde_threats,
    is_legal_in_horde,
    make_horde_move,
)
from .king_of_the_hill import hill_outcome
from .racing_kings import race_outcome, remove_checks
from .standard import is_dead_in_standard
from .three_check import count_check, three_check_outcome


@inline
def variant_outcome(pos: Position) -> Outcome:
    """Return the outcome by the variant's own goal. Once it is decided, no move is legal."""
    if VARIANT == ANTICHESS:
        return WON if has_only_stuck_pawns(pos, pos.side) else UNDECIDED
    if VARIANT == ATOMIC:
        return atomic_outcome(pos)
    if VARIANT == HORDE:
        return horde_outcome(pos)
    if VARIANT == KING_OF_THE_HILL:
        return hill_outcome(pos)
    if VARIANT == RACING_KINGS:
        return race_outcome(pos)
    if VARIANT == THREE_CHECK:
        return three_check_outcome(pos)
    return UNDECIDED


@inline
def outcome_without_moves(pos: Position) -> Outcome:
    if VARIANT == ANTICHESS:
        return WON
    return LOST if pos.checkers else DRAWN


@inline
def is_dead_position(pos: Position) -> bool:
    """Return whether neither side can win any more."""
    if VARIANT == STANDARD:
        return is_dead_in_standard(pos)
    if VARIANT == ANTICHESS:
        return is_dead_in_antichess(pos)
    if VARIANT == ATOMIC:
        return is_dead_in_atomic(pos)
    if VARIANT == HORDE:
        # Many games end in this stalemate, which the quiescence search would otherwise miss.
        return pos.side == WHITE and has_only_stuck_pawns(pos, WHITE)
    return VARIANT == THREE_CHECK and occupied_squares(pos) == pos.by_type[KING]


@inline
def find_constraints(pos: Position) -> None:
    """Find what restricts the side to move: checks and pins, or a compulsory capture."""
    if VARIANT == ANTICHESS:
        find_compulsory_captures(pos)
    elif VARIANT == ATOMIC:
        find_atomic_checks(pos)
    elif VARIANT == HORDE:
        find_horde_checks(pos)
    else:
        find_checks_and_pins(pos)


@inline
def find_threats(pos: Position) -> None:
    """The variant's outcome must be undecided."""
    if VARIANT == ANTICHESS:
        pos.threats = attacks_of_side(pos, pos.side ^ 1)
    elif VARIANT == ATOMIC:
        pos.threats = atomic_threats(pos)
    elif VARIANT == HORDE:
        pos.threats = horde_threats(pos)
    else:
        pos.threats = standard_threats(pos)


@kernel
def find_constraints_and_threats(pos: Position) -> None:
    find_constraints(pos)
    if variant_outcome(pos) == UNDECIDED:
        find_threats(pos)


@inline
def generate_wanted_moves(pos: Position, moves: Array[Move], wanted: Int) -> Int:
    if VARIANT == ANTICHESS:
        return antichess_moves(pos, moves, wanted)
    if VARIANT == ATOMIC:
        return atomic_moves(pos, moves, wanted)
    if VARIANT == CRAZYHOUSE:
        return crazyhouse_moves(pos, moves, wanted)
    if VARIANT == HORDE:
        return horde_moves(pos, moves, wanted)
    count = standard_moves(pos, moves, wanted)
    return remove_checks(pos, moves, count) if VARIANT == RACING_KINGS else count


@kernel
def generate_noisy_moves(pos: Position, moves: Array[Move]) -> Int:
    """Generate the captures and promotions."""
    return generate_wanted_moves(pos, moves, WANT_NOISY)


@kernel
def generate_quiet_moves(pos: Position, moves: Array[Move]) -> Int:
    return generate_wanted_moves(pos, moves, WANT_QUIET)


@kernel
def generate_moves(pos: Position, moves: Array[Move]) -> Int:
    if variant_outcome(pos) != UNDECIDED:
        return 0
    find_threats(pos)
    return generate_wanted_moves(pos, moves, WANT_NOISY | WANT_QUIET)


@kernel
def count_moves(pos: Position) -> Int:
    moves = array(Move, MAX_MOVES)
    return generate_moves(pos, moves)


@kernel
def is_legal(pos: Position, move: Move) -> bool:
    """Return whether move generation would produce exactly these 16 bits."""
    if VARIANT == ANTICHESS:
        return is_legal_in_antichess(pos, move)
    if VARIANT == ATOMIC:
        return is_legal_in_atomic(pos, move)
    if VARIANT == CRAZYHOUSE:
        return is_legal_in_crazyhouse(pos, move)
    if VARIANT == HORDE:
        return is_legal_in_horde(pos, move)
    if VARIANT == RACING_KINGS:
        return is_legal_in_standard(pos, move) and not gives_check(pos, move)
    return is_legal_in_standard(pos, move)


@kernel
def make_move(child: Position, parent: Position, move: Move) -> None:
    """Write the position after a legal move into `child`."""
    if VARIANT == ANTICHESS:
        make_antichess_move(child, parent, move)
    elif VARIANT == ATOMIC:
        make_atomic_move(child, parent, move)
    elif VARIANT == CRAZYHOUSE:
        make_crazyhouse_move(child, parent, move)
    elif VARIANT == HORDE:
        make_horde_move(child, parent, move)
    else:
        make_standard_move(child, parent, move)
    find_constraints(child)
    if VARIANT == THREE_CHECK:
        count_check(child)


@kernel
def make_null_move(child: Position, parent: Position) -> None:
    """Pass the turn, which is not allowed in check. No repetition reaches across it."""
    switch_side(child, parent)
    child.reversible_plies = 0
    find_constraints(child)


@inline
def make_move_or_null(child: Position, parent: Position, move: Move) -> None:
    if move:
        make_move(child, parent, move)
    else:
        make_null_move(child, parent)
