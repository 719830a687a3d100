"""Network files with known numbers."""

import numpy as np

from engine import Network, Weights
from engine.board.encoding import encode_position
from engine.eval.network_format import layered_sections, network_file, single_layer_sections
from engine.native.loader import kernel_for
from engine.variants import STANDARD


def probe_for(board, network=None):
    network = network or Network.load()
    probe = kernel_for(network.variant).NnueProbe(Weights.load().packed, network.for_kernel)
    probe.set_position(encode_position(board))
    return probe


def file_of(width, sections, numbers, variant=STANDARD):
    """`numbers` has an array or a single number for each section. Any that it lacks is 0."""
    arrays = {
        name: np.full(section.shape, numbers.get(name, 0), section.number_type).tobytes()
        for name, section in sections.items()
    }
    return network_file(width, arrays, variant)


def uniform_network(input_weight, output_weight, width=256, output_bias=0, variant=STANDARD):
    numbers = dict.fromkeys(("input_weights", "input_biases"), input_weight)
    numbers |= {"output_weights": output_weight, "output_biases": output_bias}
    return file_of(width, single_layer_sections(width, variant), numbers, variant)


def layered_network(width=128, **numbers):
    buckets = np.max(numbers.get("king_buckets", 0)) + 1
    return file_of(width, layered_sections(width, buckets), {"centipawns_per_unit": 256} | numbers)


def random_network(is_layered, width=128, seed=1):
    """Its numbers are of such sizes that some units are off, some clipped and some in between."""
    rng = np.random.default_rng(seed)
    sizes = {"input_weights": 30, "input_biases": 60, "first_weights": 12, "second_weights": 40}
    sizes |= dict.fromkeys(("first_biases", "second_biases", "final_biases"), 4000)
    sections = layered_sections(width, 16) if is_layered else single_layer_sections(width, STANDARD)
    numbers = {
        name: rng.integers(-sizes.get(name, 100), sizes.get(name, 100), section.shape)
        for name, section in sections.items()
    }
    numbers |= {"king_buckets": np.arange(32) // 2, "centipawns_per_unit": 256}
    return Network(file_of(width, sections, numbers))
