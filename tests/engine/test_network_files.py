import random
import struct
import zlib

import chess
import numpy as np
import pytest

from engine import InputError, Network, explain
from engine.eval.network import MAX_FILE_BYTES, SHIPPED_NETWORK
from engine.eval.network_format import (
    MAX_CENTIPAWNS_PER_UNIT,
    MAX_FINAL_WEIGHT,
    MAX_HIDDEN_BIAS,
    MAX_INPUT_BIAS,
    max_input_weight,
)
from engine.kernel.nnue.architecture import CENTIPAWNS_PER_UNIT, MAX_OUTPUT_WEIGHT, MAX_WIDTH, QB
from engine.kernel.nnue.inference import MAX_NNUE_SCORE
from engine.variants import STANDARD
from tests.engine.helpers import KIWIPETE
from tests.engine.networks import layered_network, probe_for, uniform_network

MAX_INPUT_WEIGHT = max_input_weight(STANDARD)


def test_a_file_of_format_1_scores_as_it_did_in_the_release_that_wrote_it():
    rng = random.Random(1)
    numbers = struct.pack("<100488h", *(rng.randrange(-60, 61) for _ in range(100_488)))
    network = Network(b"ZNNETWRK" + struct.pack("<III", 1, 128, zlib.crc32(numbers)) + numbers)
    fens = chess.STARTING_FEN, KIWIPETE, "8/1k3ppp/8/3r4/8/2N5/PP3P2/6K1 b"
    scores = [explain(fen, network=network, search=False).network.score for fen in fens]
    assert scores == [63, 676, -356]


@pytest.mark.parametrize("sign", [1, -1])
def test_no_sum_of_a_layered_network_overflows_at_the_largest_numbers(sign):
    content = layered_network(
        MAX_WIDTH,
        input_weights=127,
        input_biases=MAX_INPUT_BIAS,
        first_weights=127 if sign > 0 else -128,
        first_biases=sign * MAX_HIDDEN_BIAS,
        second_weights=127,
        second_biases=MAX_HIDDEN_BIAS,
        final_weights=sign * MAX_FINAL_WEIGHT,
        final_biases=sign * MAX_HIDDEN_BIAS,
        centipawns_per_unit=MAX_CENTIPAWNS_PER_UNIT,
    )
    probe = probe_for(chess.Board(), Network(content))
    assert probe.output() == sign * 128 * MAX_CENTIPAWNS_PER_UNIT
    assert probe.score() == sign * MAX_NNUE_SCORE


@pytest.mark.parametrize("sign", [1, -1])
def test_no_sum_overflows_at_the_largest_weights_that_are_accepted(sign):
    network = Network(uniform_network(MAX_INPUT_WEIGHT, sign * MAX_OUTPUT_WEIGHT))
    probe = probe_for(chess.Board(), network)
    every_unit = 2 * network.width * MAX_OUTPUT_WEIGHT * CENTIPAWNS_PER_UNIT // QB
    assert (probe.output(), probe.score()) == (sign * every_unit, sign * MAX_NNUE_SCORE)
    assert probe_for(chess.Board(), Network(uniform_network(-MAX_INPUT_WEIGHT, sign))).output() == 0


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda raw: b"", "not a Zeitnot network"),
        (lambda raw: b"version https://git-lfs" + raw[:99], "not a Zeitnot network"),
        (lambda raw: raw[:-2], "cut short"),
        (lambda raw: raw + b"\n", "too long"),
        (lambda raw: raw[:8] + b"\4" + raw[9:], "version is 4"),
        (lambda raw: raw[:8] + b"\2" + raw[9:], "not a variant that this release plays"),
        (lambda raw: raw[:12] + b"\1" + raw[13:], "width"),
        (lambda raw: raw[:999] + bytes([raw[999] ^ 1]) + raw[1000:], "checksum"),
        (lambda raw: bytes(MAX_FILE_BYTES + 1), "larger than"),
        (lambda raw: uniform_network(MAX_INPUT_WEIGHT + 1, 1), "could overflow"),
        (lambda raw: uniform_network(1, MAX_OUTPUT_WEIGHT + 1), "could overflow"),
        (lambda raw: uniform_network(1, MAX_OUTPUT_WEIGHT, width=384), "could overflow"),
        (lambda raw: layered_network(king_buckets=np.arange(32)), "32 king buckets"),
        (lambda raw: layered_network(input_biases=-MAX_INPUT_BIAS - 1), "input biases go beyond"),
        (lambda raw: layered_network(first_biases=-(2**31)), "first biases go beyond"),
        (lambda raw: layered_network(final_weights=MAX_FINAL_WEIGHT + 1), "could overflow"),
        (lambda raw: layered_network(centipawns_per_unit=2000), "could overflow"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, damage, cause):
    (tmp_path / "mine.nn").write_bytes(damage(SHIPPED_NETWORK.read_bytes()))
    with pytest.raises(InputError, match=rf"mine\.nn.*{cause}"):
        Network.load(tmp_path / "mine.nn")


def test_a_path_in_place_of_bytes_is_pointed_to_load():
    with pytest.raises(InputError, match=r"Network\.load"):
        Network(str(SHIPPED_NETWORK))
