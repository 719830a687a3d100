"""How much the search's scores count at each rating, beyond what the predictor makes of them."""

from bisect import bisect_left
from typing import NamedTuple


class Skill(NamedTuple):
    """Each number is taken off a move's logit."""

    # This is for each point of winning chances that the move loses.
    foresight: float
    # In a won position, this is for each pawn that it loses and each ply without progress.
    urgency: float
    # This is for throwing away the win against a bare king.
    care: float


# The foresight is set so that it errs as much as people do, and the others by games against a bare
# king. Few people's games are as high as 2400, so its foresight is set by matches against 2200.
# Ratings in between are interpolated.
SKILLS = {
    600: Skill(foresight=-0.006, urgency=0.015, care=0),
    800: Skill(foresight=-0.004, urgency=0.03, care=0.5),
    1200: Skill(foresight=0.003, urgency=0.3, care=3),
    1600: Skill(foresight=0.015, urgency=2, care=8),
    2000: Skill(foresight=0.038, urgency=3, care=10),
    2200: Skill(foresight=0.056, urgency=3.5, care=11),
    2400: Skill(foresight=0.13, urgency=4, care=12),
}


def skill_at(rating: int) -> Skill:
    ratings = list(SKILLS)
    above = bisect_left(ratings, rating, lo=1)
    low, high = ratings[above - 1 : above + 1]
    share = (rating - low) / (high - low)
    pairs = zip(SKILLS[low], SKILLS[high], strict=True)
    return Skill(*(lower + share * (higher - lower) for lower, higher in pairs))
