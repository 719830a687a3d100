"""The record of a move: what a person sees of it on the board, and then its scores and squares."""

from ..board.attacks import BETWEEN, DISTANCE, KING_ATTACKS
from ..board.bitboards import beside, bit, front_span, has_square
from ..board.moves import Move, from_square, is_castling, is_noisy, promotion_of, to_square
from ..board.position import (
    Position,
    attackers_to,
    captured_type,
    king_square,
    moved_piece,
    occupied_squares,
    pieces_of,
)
from ..board.see import SEE_VALUES, see_ge
from ..board.special_moves import castled_king_square
from ..board.types import (
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Bitboard,
    Colour,
    Square,
    colour_of,
    file_of,
    relative_rank,
    relative_square,
    type_of,
)
from ..dialect import I16, Array, Int, inline, kernel, struct
from ..intrinsics import popcount
from ..variants.rules import count_moves, make_move
from .architecture import (
    FROM_FEATURES,
    KING_FEATURES,
    LAST_MOVE_FEATURES,
    MOVE_INPUTS,
    OFFSETS,
    OWN_MOVE_FEATURES,
    PIECE_SQUARES,
    STEP_FEATURES,
    TO_FEATURES,
)
from .move_scores import move_in
from .recent_moves import RECENT_CAPTURED, RECENT_FROM, RECENT_MOVED, RECENT_TO, recent_move
from .records import Record, add_count, add_flag, add_number, add_squashed, pad_record, start_record
from .score_columns import ROW_MOVE
from .score_inputs import add_losses, add_outcomes, add_reply
from .situation import AttackMap, Situation, attacks_from, highest_value, map_attacks


@struct
class Candidate:
    """A legal move, and the position after it."""

    move: Move
    origin: Square
    # After castling this is the king's square, as a person sees it.
    target: Square
    after = Position()
    attack_map = AttackMap()


@kernel
def is_passed_pawn_on(pos: Position, square: Square) -> bool:
    colour = colour_of(pos.board[square])
    ahead = front_span(colour, bit(square) | beside(bit(square)))
    return type_of(pos.board[square]) == PAWN and not ahead & pieces_of(pos, colour ^ 1, PAWN)


@kernel
def add_kind(record: Record, pos: Position, candidate: Candidate) -> None:
    """Add what the move takes, and whether it checks, promotes or castles."""
    move = candidate.move
    after = candidate.after
    victim = captured_type(pos, move) if is_noisy(move) else 0
    for piece_type in range(PAWN, KING):
        add_flag(record, victim == piece_type)
    add_flag(
        record, victim != 0 and SEE_VALUES[victim] == highest_value(pos, bit(candidate.origin))
    )
    add_flag(record, victim != 0 and is_passed_pawn_on(pos, candidate.target))
    add_flag(record, is_passed_pawn_on(after, candidate.target))
    add_flag(record, promotion_of(move) == QUEEN)
    add_flag(record, KNIGHT <= promotion_of(move) <= ROOK)
    add_flag(record, is_castling(move))
    add_flag(record, after.castling_rooks != pos.castling_rooks and not is_castling(move))
    add_flag(record, after.checkers != 0)
    add_flag(record, after.checkers & ~bit(candidate.target) != 0)
    add_squashed(record, count_moves(after), 4)
    add_flag(record, see_ge(pos, move, -300))
    add_flag(record, see_ge(pos, move, -100))
    add_flag(record, see_ge(pos, move, 0))
    add_flag(record, see_ge(pos, move, 1))
    add_flag(record, see_ge(pos, move, 200))


@kernel
def add_safety(record: Record, pos: Position, attack_map: AttackMap, square: Square) -> None:
    """Add how safe the piece on the square is, and how freely it moves."""
    us = colour_of(pos.board[square])
    attackers = attackers_to(pos, square, occupied_squares(pos))
    reach = attacks_from(pos.board[square], square, occupied_squares(pos))
    add_squashed(record, popcount(attackers & pos.by_colour[us ^ 1]), 1)
    add_squashed(record, popcount(attackers & pos.by_colour[us]), 1)
    add_flag(record, has_square(attack_map.attacked[us ^ 1][PAWN], square))
    add_flag(record, has_square(attack_map.attacked[us][PAWN], square))
    add_flag(record, has_square(attack_map.hanging[us], square))
    add_count(record, popcount(reach & ~pos.by_colour[us]), 8)
    add_count(record, popcount(reach & KING_ATTACKS[king_square(pos, us ^ 1)]), 2)
    add_count(record, DISTANCE[square][king_square(pos, us ^ 1)], 4)
    add_count(record, DISTANCE[square][king_square(pos, us)], 4)
    add_flag(record, not front_span(us, bit(square)) & pieces_of(pos, us, PAWN))


@kernel
def add_threats(record: Record, situation: Situation, candidate: Candidate) -> None:
    """Add what the move attacks, defends and leaves hanging."""
    pos = situation.pos
    after = candidate.after
    us = pos.side
    piece = after.board[candidate.target]
    occupied = occupied_squares(after)
    reach = attacks_from(piece, candidate.target, occupied)
    targets = reach & after.by_colour[us ^ 1]
    was_hanging = situation.attack_map.hanging
    hanging = candidate.attack_map.hanging
    for piece_type in range(PAWN, KING):
        add_flag(record, targets & after.by_type[piece_type] != 0)
    add_squashed(record, popcount(targets & (hanging[us ^ 1] | after.by_type[KING])), 2)
    add_count(record, highest_value(after, hanging[us ^ 1] & ~was_hanging[us ^ 1]), 500)
    add_flag(record, hanging[us ^ 1] & ~was_hanging[us ^ 1] & ~reach != 0)
    add_flag(record, targets & situation.attack_map.attacked[us][0] != 0)
    # These stand behind a target, so the target is pinned or skewered.
    behind = attacks_from(piece, candidate.target, occupied ^ targets) & ~reach
    add_flag(record, behind & after.by_colour[us ^ 1] & after.by_type[KING] != 0)
    add_count(record, highest_value(after, behind & after.by_colour[us ^ 1]), 500)
    add_flag(record, has_square(was_hanging[us ^ 1], candidate.target))
    add_flag(record, reach & after.by_colour[us] & situation.attack_map.attacked[us ^ 1][0] != 0)
    add_count(record, highest_value(after, hanging[us] & was_hanging[us]), 500)
    add_count(record, highest_value(pos, was_hanging[us] & ~hanging[us]), 500)
    newly_hanging = hanging[us] & ~was_hanging[us] & ~bit(candidate.target)
    add_count(record, highest_value(after, newly_hanging), 500)
    add_flag(record, has_square(pos.pinned, candidate.origin))


@inline
def recent_square(situation: Situation, age: Int, field: Int) -> Bitboard:
    move = recent_move(situation.recent, age)
    return bit(move[field]) if move[RECENT_MOVED] else 0


@kernel
def add_history(record: Record, situation: Situation, candidate: Candidate) -> None:
    """Add how the move relates to the last ones, on which a person's attention rests."""
    pos = situation.pos
    occupied = occupied_squares(pos)
    origin = bit(candidate.origin)
    target = bit(candidate.target)
    theirs = recent_square(situation, 0, RECENT_TO)
    ours = recent_square(situation, 1, RECENT_TO)
    vacated = recent_square(situation, 0, RECENT_FROM) | recent_square(situation, 1, RECENT_FROM)
    reach = attacks_from(moved_piece(pos, candidate.move), candidate.target, occupied)
    is_recapture = target & theirs != 0 and recent_move(situation.recent, 0)[RECENT_CAPTURED] != 0
    add_flag(record, is_recapture)
    add_flag(record, reach & theirs != 0)
    add_flag(record, attackers_to(pos, candidate.origin, occupied) & theirs != 0)
    add_flag(record, attackers_to(pos, candidate.target, occupied) & theirs != 0)
    add_flag(record, attackers_to(pos, candidate.target, occupied) & ours & ~origin != 0)
    add_flag(record, (BETWEEN[candidate.origin][candidate.target] | target) & vacated != 0)
    add_flag(record, origin & ours != 0 and target & recent_square(situation, 1, RECENT_FROM) != 0)
    add_flag(record, target & recent_square(situation, 2, RECENT_TO) != 0)
    add_flag(record, origin & recent_square(situation, 3, RECENT_TO) != 0)
    add_flag(record, target & recent_square(situation, 3, RECENT_FROM) != 0)


@inline
def offset_between(us: Colour, origin: Square, target: Square) -> Int:
    ranks = relative_rank(us, target) - relative_rank(us, origin)
    return abs(file_of(target) - file_of(origin)) * 15 + ranks + 7


@inline
def offset_from_recent(situation: Situation, age: Int, square: Square) -> Int:
    move = recent_move(situation.recent, age)
    if not move[RECENT_MOVED]:
        return OFFSETS
    return offset_between(situation.pos.side, move[RECENT_TO], square)


@kernel
def add_move_features(record: Record, situation: Situation, candidate: Candidate) -> None:
    pos = situation.pos
    us = pos.side
    origin = candidate.origin
    target = candidate.target
    kind = type_of(pos.board[origin]) - PAWN
    leaves = kind * 64 + relative_square(us, origin)
    reaches = kind * 64 + relative_square(us, target)
    from_king = offset_between(us, king_square(pos, us ^ 1), target)
    add_number(record, FROM_FEATURES + leaves)
    add_number(record, TO_FEATURES + reaches)
    add_number(record, STEP_FEATURES + kind * OFFSETS + offset_between(us, origin, target))
    add_number(record, KING_FEATURES + kind * OFFSETS + from_king)
    add_number(record, LAST_MOVE_FEATURES + offset_from_recent(situation, 0, target))
    add_number(record, OWN_MOVE_FEATURES + offset_from_recent(situation, 1, origin))
    add_number(record, leaves)
    add_number(record, PIECE_SQUARES + reaches)


@kernel
def write_move_record(numbers: Array[I16], situation: Situation, row: Array[I16]) -> None:
    record = Record()
    candidate = Candidate()
    pos = situation.pos
    move = move_in(row, ROW_MOVE)
    candidate.move = move
    candidate.origin = from_square(move)
    candidate.target = to_square(move)
    if is_castling(move):
        candidate.target = castled_king_square(from_square(move), to_square(move))
    make_move(candidate.after, pos, move)
    map_attacks(candidate.attack_map, candidate.after)

    start_record(record, numbers)
    add_kind(record, pos, candidate)
    add_safety(record, pos, situation.attack_map, candidate.origin)
    add_safety(record, candidate.after, candidate.attack_map, candidate.target)
    add_threats(record, situation, candidate)
    add_history(record, situation, candidate)
    add_losses(record, situation, row)
    add_outcomes(record, situation, row)
    add_reply(record, situation, row, candidate.after)
    pad_record(record, MOVE_INPUTS)
    add_move_features(record, situation, candidate)
