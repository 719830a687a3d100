"""Constraints on the tuner, so that each classical term does what its description says.

The tuner does not fit the weights one by one. It fits the heights of profiles, such as "every
square at least two files from the edge", and a term's weights are the sum of its profiles. So a
term built of mirrored profiles is mirrored, and one built of non-negative steps never falls.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from engine.eval.terms import Term, all_terms
from engine.kernel.eval.terms import FULL_SCALE, WEIGHT_COUNT
from lab.tuning.traces import Floats

# The least and the greatest height, in centipawns.
Range: TypeAlias = tuple[float, float]
ZERO: Range = 0, 0
BONUS: Range = 0, inf
SCALING: Range = 0, FULL_SCALE
# The endgame range of an attack on the king. Only a piece can earn it, so it is zero in a pawn
# ending whatever its value.
LATE_ATTACK: Range = 0, 30

# The values that players are taught, as middlegame and endgame ranges.
MATERIAL: dict[str, tuple[Range, Range]] = {
    "pawn_value": ((95, 95), (105, 105)),
    "knight_value": ((300, 330), (315, 345)),
    "bishop_value": ((300, 332), (315, 350)),
    "rook_value": ((470, 520), (520, 550)),
    "queen_value": ((900, 995), (945, 1050)),
}
# A piece has its plain value when it reaches as many squares as it does in the starting position.
PLAIN_MOBILITY = {"knight": 3, "bishop": 2, "rook": 2, "queen": 4}

# For each square, from White's side: its rank from 0, and how far it is from the nearer rook's
# file and from the nearest edge.
RANK = np.arange(64) // 8
FILE_IN = np.minimum(np.arange(64) % 8, 7 - np.arange(64) % 8)
RING = np.minimum(FILE_IN, np.minimum(RANK, 7 - RANK))


class Profile(NamedTuple):
    # What a height of 1 adds to each weight.
    values: Floats
    mg: Range
    eg: Range


Profiles: TypeAlias = Iterator[Profile]


def at_least(height: float) -> Range:
    return height, inf


def at_most(height: float) -> Range:
    return -inf, height


def term_named(term_id: str) -> Term:
    return next(term for term in all_terms() if term.id == term_id)


def spread(term_id: str, entries: ArrayLike) -> Floats:
    """Return a vector of all weights that is zero but for this term's entries."""
    values = np.zeros(WEIGHT_COUNT + 1, np.float32)
    values[term_named(term_id).weights] = np.ravel(entries)
    return values


def steps(term_id: str, level: ArrayLike, starts: Sequence[int], mg: Range, eg: Range) -> Profiles:
    """For each start, a profile that covers the entries whose level has reached it."""
    for start in starts:
        yield Profile(spread(term_id, np.asarray(level) >= start), mg, eg)


def pawn_squares() -> Profiles:
    on_board = (RANK > 0) & (RANK < 7)
    yield from steps("pawn_placement", RANK * on_board, range(2, 7), (0, 15), (1, 20))
    for file, rank in product((1, 2, 3), range(1, 6)):
        region = (file <= FILE_IN) & (rank <= RANK) & on_board
        least = 3 if rank == 3 and file > 1 else 0
        yield Profile(spread("pawn_placement", region), (least, 6 if rank < 4 else 3), ZERO)
    for file, rank in product((0, 1, 2), (2, 3, 4)):
        wing = (file >= FILE_IN) & (rank <= RANK) & on_board
        yield Profile(spread("pawn_placement", wing), ZERO, (0, 8))


def piece_squares() -> Profiles:
    """Each step is small, which keeps a piece-square table smooth."""
    yield from steps("knight_placement", RING, (1, 2, 3), (4, 10), (4, 10))
    yield from steps("knight_placement", FILE_IN, (1, 2, 3), (1, 6), (1, 6))
    yield from steps("knight_placement", RANK, (1, 2, 3, 4), (0, 16), (0, 8))
    yield from steps("knight_placement", -RANK, (-4, -5, -6), (0, 16), (0, 8))

    # A bishop's diagonals are two squares longer with each ring towards the centre. The steps by
    # rank leave the rim out, so that no square on it can overtake one inside.
    yield from steps("bishop_placement", RING, (1, 2, 3), (2, 10), (2, 10))
    yield from steps("bishop_placement", RANK, (1,), (2, 12), (2, 12))
    yield from steps("bishop_placement", -RANK, (-6,), (0, 16), (0, 8))
    yield from steps("bishop_placement", RANK * (RING > 0), (2,), (0, 6), (0, 6))
    yield from steps("bishop_placement", (7 - RANK) * (RING > 0), (2,), (0, 6), (0, 6))

    yield from steps("rook_placement", FILE_IN, (1, 2, 3), (1, 14), (-8, 8))
    yield from steps("rook_placement", RANK, range(1, 8), (0, 14), (0, 10))
    yield from steps("rook_placement", RANK, (4, 5), (2, 2), (2, 2))

    yield from steps("queen_placement", -RANK, (-1, -2, -3), (1, 8), ZERO)
    yield from steps("queen_placement", RING, (1, 2, 3), ZERO, (3, 6))
    yield from steps("queen_placement", FILE_IN, (1, 2, 3), ZERO, (0, 10))
    yield from steps("queen_placement", RANK, (1, 2, 3), ZERO, (0, 18))


def king_squares() -> Profiles:
    yield from steps("king_placement", -RANK, (0, -1, -2, -3), (4, 24), ZERO)
    yield from steps("king_placement", -FILE_IN, (-1, -2), (4, 24), ZERO)
    yield from steps("king_placement", -FILE_IN, (0,), (-8, 0), ZERO)
    yield from steps("king_activity", RING, (1, 2, 3), ZERO, (4, 10))
    yield from steps("king_activity", FILE_IN, (1, 2, 3), ZERO, (0, 10))
    yield from steps("king_activity", RANK, (1, 2, 3, 4), ZERO, (0, 16))
    yield from steps("king_activity", -RANK, (-5, -6), ZERO, (0, 12))


def centred(profiles: Profiles) -> Profiles:
    """Make each piece-square table average zero, so a piece's value is for an average square."""
    for profile in profiles:
        first = int(np.flatnonzero(profile.values)[0])
        term = next(term for term in all_terms() if first in term.weights)
        squares = term.weights[8:-8] if term.id == "pawn_placement" else term.weights
        profile.values[squares] -= profile.values[squares].mean()
        yield profile


def mobility() -> Profiles:
    """Each further square adds something, and no more than the one before."""
    for piece, plain in PLAIN_MOBILITY.items():
        term_id = f"{piece}_mobility"
        reach = np.arange(len(term_named(term_id).weights))
        for knee in reach[1:].tolist():
            ramp = (np.minimum(reach, knee) - min(plain, knee)) / knee
            height = at_least(knee) if knee == reach[-1] else BONUS
            yield Profile(spread(term_id, ramp), height, height)


def pawn_ranks() -> Profiles:
    """Each of these grows as the pawn advances, over the ranks on which it can apply."""
    ranks = np.arange(8)
    for term_id, first, last, mg, eg in (
        ("pawn_phalanx", 1, 6, at_least(1), at_least(1)),
        ("pawn_chain", 2, 6, BONUS, BONUS),
        ("candidate_passer", 1, 5, BONUS, at_least(1)),
        ("passed_pawn", 1, 6, at_least(1), at_least(3)),
        ("passer_free_path", 1, 6, BONUS, at_least(1)),
        ("king_escorts_passer", 1, 6, ZERO, at_least(1)),
        ("king_stops_passer", 1, 6, ZERO, at_least(1)),
    ):
        yield from steps(term_id, ranks * (ranks <= last), range(first, last + 1), mg, eg)


def hindered_passers() -> Profiles:
    """A passed pawn that cannot advance loses a part of its bonus, and never more than that."""
    ranks = np.arange(8)
    for rank, (blocked, held_up) in product(range(1, 7), ((1, 0), (0, 1), (1, 1))):
        reached = (ranks >= rank) & (ranks < 7)
        values = spread("passed_pawn", reached)
        values -= spread("passer_blocked", blocked * reached)
        values -= spread("passer_held_up", held_up * reached)
        height = at_least(blocked * held_up)
        yield Profile(values, height, height)


def king_cover() -> Profiles:
    """By a pawn's distance in ranks from the king. Without pieces, a king needs no cover."""
    gaps = np.arange(7)
    for term_id, files, sign in (("pawn_shelter", 6, 1), ("pawn_storm", 3, -1)):
        for row in np.eye(files):
            # A pawn level with the king has been passed, and an enemy pawn right in front of
            # the king hides it. Both count for less than the next distance does.
            best = 1 if sign > 0 else 2
            for first, last in product(range(best + 1), range(best, best + 4)):
                near = (gaps >= first) & (gaps <= last)
                least = at_least(2 if first == best and last < best + 2 else 0)
                yield Profile(spread(term_id, sign * np.outer(row, near)), least, ZERO)
    yield from steps("blocked_storm", -gaps, (-2, -3), at_most(-1), ZERO)
    yield from steps("king_open_file", (0, 1), (0, 1), at_most(-2), ZERO)
    yield from steps("king_exposure", (0, 1), (1,), at_most(-1), ZERO)
    yield from steps("king_attackers", (0, 1), (0, 1), at_least(1), LATE_ATTACK)


def rankings() -> Profiles:
    """Order those entries that the fit can hardly tell apart as a player would."""
    open_file = spread("rook_open_file", 1)
    yield Profile(open_file, at_least(2), at_least(2))
    yield Profile(open_file + spread("rook_half_open_file", 1), at_least(2), at_least(2))
    yield from steps("hanging_piece", (0, 1, 1, 2, 3), range(4), BONUS, BONUS)
    yield from steps("pawn_threat", (1, 1, 2, 3), range(1, 4), BONUS, BONUS)
    yield from steps("minor_threat", (0, 1, 1, 2, 3), range(4), BONUS, BONUS)
    for term_id in ("isolated_pawn", "backward_pawn"):
        yield from steps(term_id, (0, 1), (0, 1), at_most(-1), at_most(-1))


def floors() -> Profiles:
    """Set minimums for terms that placement and mobility would otherwise absorb."""
    yield Profile(spread("rook_seventh_rank", 1), at_least(10), at_least(15))
    yield Profile(spread("space", 1), at_least(2), ZERO)


def scale_factors() -> Profiles:
    yield from steps("opposite_bishops", (2, 1, 0, -1), (0, 1, 2), ZERO, (0, FULL_SCALE / 3))
    yield Profile(spread("opposite_bishops", (0, 0, 0, 1)), ZERO, SCALING)
    for wings, most in product(((1, 0), (1, 1)), range(5)):
        few = np.outer(wings, np.arange(5) <= most)
        yield Profile(spread("few_pawns", few), ZERO, (0, FULL_SCALE / 4))
    for entry in np.eye(2):
        yield Profile(spread("no_pawns", entry), ZERO, SCALING)


def entry_by_entry(term: Term) -> Profiles:
    """Constrain each entry of a term only by its sign."""
    height = {"+": at_least(1), "-": at_most(-1)}[term.sign]
    mg = ZERO if term.group == "endgame" else height
    eg = ZERO if term.group == "king" else height
    if term.id in ("king_zone_pressure", "safe_check"):
        eg = LATE_ATTACK
    for entry in np.eye(len(term.weights)):
        yield Profile(spread(term.id, entry), mg, eg)


def all_profiles(fixed: Floats) -> list[Profile]:
    """Return the profiles of every term that has no weight in `fixed`."""
    profiles = [
        *(Profile(spread(term_id, 1), *ranges) for term_id, ranges in MATERIAL.items()),
        *centred(pawn_squares()),
        *centred(piece_squares()),
        *centred(king_squares()),
        *mobility(),
        *pawn_ranks(),
        *hindered_passers(),
        *king_cover(),
        *rankings(),
        *floors(),
        *scale_factors(),
    ]
    is_settled = fixed.any(axis=1) | np.any([profile.values for profile in profiles], axis=0)
    rest = [term for term in all_terms() if not is_settled[term.weights].any()]
    return profiles + [profile for term in rest for profile in entry_by_entry(term)]
