"""Corrects the predictor for what strong players see and its short search does not.

The predictor cannot tell which of the moves that look good to it are errors. People partly can, so
drawn as they stand, its moves would give away more than theirs.
"""

from collections.abc import Mapping, Sequence

from engine.results import winning_chances

# The likeliest moves are searched again, until they cover this chance or are this many.
COVERED_CHANCE, MOST_CANDIDATES = 0.92, 8
SECOND_LOOK_NODES = 12_000
# The predictor has already allowed for a loss that it saw, so a new one counts this much more.
SURPRISE_WEIGHT = 2
GREATEST_SURPRISE = 25


def candidates(chances: Sequence[float]) -> list[int]:
    """Return the indices of the moves that deserve a second look."""
    likeliest_first = sorted(range(len(chances)), key=lambda index: -chances[index])
    chosen: list[int] = []
    for index in likeliest_first[:MOST_CANDIDATES]:
        if sum(chances[earlier] for earlier in chosen) < COVERED_CHANCE:
            chosen.append(index)
    return chosen


def foreseen_losses(
    chances: Sequence[float], scores_cp: Sequence[int], deeper_cp: Mapping[int, int]
) -> list[float]:
    """Return each move's loss in winning chances, with what the second look has found."""
    worth = list(map(winning_chances, scores_cp))
    best = max(worth)
    losses = [best - each for each in worth]
    changes = {index: winning_chances(score) - worth[index] for index, score in deeper_cp.items()}
    if changes:
        # What holds for all of them says nothing for or against the moves that were not searched.
        covered = sum(chances[index] for index in changes)
        usual = sum(chances[index] * change for index, change in changes.items()) / covered
        for index, change in changes.items():
            surprise = max(-GREATEST_SURPRISE, min(change - usual, GREATEST_SURPRISE))
            losses[index] -= SURPRISE_WEIGHT * surprise
    return losses
