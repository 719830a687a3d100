"""Turns scores and game results into the target that tuning and training fit."""

import numpy as np
from numpy.typing import NDArray

from lab.samples.shards import Samples

# The teacher's score at which the expected result is 73%, the sigmoid of 1.
TEACHER_SCALE_CP = 200


def sigmoid(x: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * x), np.float32)


def expected_results(samples: Samples, result_share: float) -> NDArray[np.float32]:
    """Return the target from White's side: a blend of the result and the teacher's score."""
    promised = sigmoid(samples["score"].astype(np.float32) / TEACHER_SCALE_CP)
    blended = result_share * samples["result"] / 2 + (1 - result_share) * promised
    return np.asarray(blended, np.float32)
