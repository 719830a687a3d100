"""The ratings that the engine can imitate, and the numbered levels as points on that scale."""

from types import MappingProxyType

RATINGS = range(600, 2401)
LEVEL_RATINGS = MappingProxyType(
    {1: 600, 2: 900, 3: 1200, 4: 1400, 5: 1600, 6: 1800, 7: 2100, 8: 2400}
)
# This level draws its moves as the highest rating does, but a short search overrules their errors.
CHECKED_LEVEL = 9
FULL_STRENGTH = 10


def nearest_level(rating: int) -> int:
    return min(LEVEL_RATINGS, key=lambda level: abs(LEVEL_RATINGS[level] - rating))
