"""Reorders a layered network's units so that the engine can skip more of them.

The engine skips a group of four products only if all are 0. Sorting the units by how often they
are active puts the rare ones together, and changes no score.
"""

import numpy as np

from engine import Network
from engine.eval.network_format import network_file
from engine.kernel.nnue.architecture import ACTIVATION_BITS, FULL_ACTIVATION
from lab.samples.shards import Samples
from lab.training.features import features_of


def with_sorted_units(network: Network, samples: Samples) -> bytes:
    arrays = {
        name: np.asarray(network.arrays[name]).reshape(section.shape)
        for name, section in network.sections.items()
    }
    active = features_of(samples, network.arrays["king_buckets"]).active.astype(np.int32)
    sums = active @ arrays["input_weights"].reshape(-1, network.width) + arrays["input_biases"]
    firsts, seconds = np.split(sums.clip(0, FULL_ACTIVATION), 2, axis=1)
    pairs = np.argsort(np.count_nonzero(firsts * seconds >> ACTIVATION_BITS, axis=0), kind="stable")
    # This orders both halves of an accumulator alike, and so it does both perspectives' products.
    order = np.concatenate([pairs, pairs + len(pairs)])

    by_unit = arrays["first_weights"].swapaxes(1, 2)
    reordered = by_unit.reshape(*by_unit.shape[:2], -1)[..., order].reshape(by_unit.shape)
    arrays["first_weights"] = reordered.swapaxes(1, 2)
    for name in ("input_weights", "input_biases"):
        arrays[name] = arrays[name][..., order]
    return network_file(network.width, {name: each.tobytes() for name, each in arrays.items()})
