"""Finds the positional feature by which one line is worse than another, where nothing is won.

The rows are compared where the two lines first come to rest, and again some moves later, since a
difference that has gone by then was no reason.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import chess

from engine.coach.features import ROWS_BY_TOPIC, Feature, features
from engine.coach.geometry import is_en_prise
from engine.coach.material import balance, quiet_points
from engine.coach.variation import Variation
from engine.eval.weights import Weights
from engine.explanation.rows import Breakdown, break_down

NEAR_PLIES, FAR_PLIES = range(2, 7), range(6, 13)
# A feature must be worth this much, and this share of what the move has lost.
LEAST_WORTH_CP, LEAST_SHARE = 20, 0.25
# Another topic that differs far more is the true reason, even if it has no words.
LEAST_SHARE_OF_GREATEST = 0.7


class Position(NamedTuple):
    board: chess.Board
    rows: Breakdown

    @classmethod
    def of(cls, board: chess.Board) -> "Position":
        return cls(board, break_down(board, _shipped_weights()))

    def worth(self, topic: str, color: chess.Color) -> int:
        for_white = sum(row.score for row in self.rows.rows if row.id in ROWS_BY_TOPIC[topic])
        return for_white if color == chess.WHITE else -for_white

    def features_beyond(self, others: list["Position"], color: chess.Color) -> Iterator[Feature]:
        """Yield what favours `color` here, and in none of the other positions."""
        shared = {feature[:3] for other in others for feature in features(*other)}
        return (f for f in features(*self) if f.favours == color and f[:3] not in shared)


class Difference(NamedTuple):
    feature: Feature
    # It is an asset that the better line would have gained, and not one that the move concedes.
    is_missed: bool
    # It is found after so many moves of its line.
    plies: int


@cache
def _shipped_weights() -> Weights:
    """The thresholds here would mean nothing with a user's own weights."""
    return Weights.load()


def find_difference(played: Variation, better: Variation, loss_cp: int) -> Difference | None:
    """Both lines start with the same side's move."""
    mover = played.attacker
    near, far = (_quiet_ends(played, better, plies) for plies in (NEAR_PLIES, FAR_PLIES))
    if not near:
        return None
    bad, good = Position.of(played.boards[near[0]]), Position.of(better.boards[near[1]])
    worths = {topic: good.worth(topic, mover) - bad.worth(topic, mover) for topic in ROWS_BY_TOPIC}
    if far:
        far_bad, far_good = Position.of(played.boards[far[0]]), Position.of(better.boards[far[1]])
        for topic, worth in worths.items():
            lasting = far_good.worth(topic, mover) - far_bad.worth(topic, mover)
            worths[topic] = min(worth, 2 * lasting)
    # What is on the board already is neither conceded nor missed by this move.
    start = Position.of(played.boards[0])
    conceded = bad.features_beyond([good, start], not mover)
    found = [Difference(each, False, near[0]) for each in conceded]
    found += (Difference(each, True, near[1]) for each in good.features_beyond([bad, start], mover))
    best = max(found, key=lambda each: worths[each.feature.topic], default=None)
    least_cp = max(
        LEAST_WORTH_CP, LEAST_SHARE * loss_cp, LEAST_SHARE_OF_GREATEST * max(worths.values())
    )
    if not best or worths[best.feature.topic] < least_cp:
        return None
    # The replies have no part in a weakness that the move itself has made.
    is_own_doing = not best.is_missed and best.feature in features(*Position.of(played.boards[1]))
    return best._replace(plies=1) if is_own_doing else best


def _is_calm(board: chess.Board) -> bool:
    """The rows mislead while a piece or a king is under attack."""
    return not any(
        is_en_prise(board, each) for each in chess.SquareSet(board.occupied & ~board.pawns)
    )


def _quiet_ends(played: Variation, better: Variation, plies: range) -> tuple[int, int] | None:
    """Return the first quiet points in this range at which the lines have the same material."""
    ours, theirs = (
        [at for at in quiet_points(line) if at in plies and _is_calm(line.boards[at])]
        for line in (played, better)
    )
    for one in ours:
        for other in theirs:
            if balance(played.boards[one], chess.WHITE) == balance(
                better.boards[other], chess.WHITE
            ):
                return one, other
    return None
