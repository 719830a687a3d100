"""These need PyTorch, which `make test` does not install. CI does."""

import shutil

import numpy as np
import pytest

from engine import InputError, Network, Weights
from engine.board.encoding import encode_position
from engine.eval.network import network_file
from engine.native.loader import kernel, kernel_for
from engine.variants import VARIANTS
from lab.errors import LabError
from lab.samples.shards import as_packed_positions, make_samples, packed_positions_of, write_shard
from lab.samples.variant_games import Turn, scored_positions
from tests.engine.helpers import OTHER_VARIANTS, random_game, random_variant_game

torch = pytest.importorskip("torch")

from lab import reinforce, train  # noqa: E402
from lab.training.features import features_of  # noqa: E402
from lab.training.model import Model, SparseLayer  # noqa: E402
from lab.training.trainer import Plan, Trainer  # noqa: E402


def samples_scored_by_pawns(seeds):
    boards = [board.copy(stack=False) for seed in seeds for board in random_game(seed, 150)]
    scores = [100 * (len(board.pieces(1, True)) - len(board.pieces(1, False))) for board in boards]
    return make_samples(
        as_packed_positions(list(map(encode_position, boards))), scores, [1] * len(boards)
    )


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    for number in range(3):
        write_shard(
            folder / f"{number}.samples", samples_scored_by_pawns(range(4 * number, 4 * number + 4))
        )
    return sorted(folder.iterdir())


@pytest.mark.parametrize("width", [128, 384])
def test_the_kernel_is_close_to_the_floating_point_model(width):
    torch.manual_seed(1)
    model, samples = Model(width), samples_scored_by_pawns(range(4))
    with torch.no_grad():
        model.input_weights *= 3
        model.own_weights.normal_(0, 0.1)
        model.output_biases.normal_(0, 0.5)
    expected = model(features_of(samples)).detach().numpy()
    probe = kernel.NnueProbe(Weights.load().packed, Network(model.quantised()).parameters, width)
    outputs = [
        probe.set_position(packed.data) or probe.output() for packed in packed_positions_of(samples)
    ]
    assert expected.std() > 100
    assert np.abs(outputs - expected).mean() < 0.06 * expected.std()


def test_the_sparse_layer_has_the_gradient_of_a_dense_one():
    active = features_of(samples_scored_by_pawns([1])).active
    weights = torch.randn(768, 4, requires_grad=True)
    (sparse,) = torch.autograd.grad(SparseLayer.apply(weights, active).square().sum(), weights)
    dense_inputs = torch.from_numpy(active.toarray()).float()
    (dense,) = torch.autograd.grad((dense_inputs @ weights).square().sum(), weights)
    assert (sparse - dense).norm() < 0.005 * dense.norm()


def test_an_interrupted_run_ends_as_an_unbroken_one_does(shards, tmp_path):
    plan = Plan(shards[1:], shards[:1], width=128, epochs=4, result_share=0)
    unbroken = Trainer(plan, tmp_path / "unbroken.pt")
    list(unbroken.train())
    next(Trainer(plan, tmp_path / "broken.pt").train())
    resumed = Trainer(plan, tmp_path / "broken.pt")
    assert list(resumed.train()) == [2, 3, 4]
    assert resumed.model.quantised() == unbroken.model.quantised()
    assert unbroken.losses[-1][0] < unbroken.losses[0][0]


def test_one_command_goes_from_samples_to_a_network(shards, tmp_path):
    train.main([shards[0].parent], tmp_path, width=128, epochs=2, compiled=False)
    assert Network.load(tmp_path / "network.nn").width == 128
    assert (tmp_path / "loss.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("width", [128, 1024])
def test_however_far_the_weights_stray_the_engine_accepts_them(width):
    model = Model(width)
    with torch.no_grad():
        for weights in model.parameters():
            weights.normal_(0, 10)
    with pytest.raises(InputError, match="could overflow"):
        Network(model.quantised())
    model.keep_quantisable()
    assert Network(model.quantised()).width == width


def test_each_mistake_is_named_and_spoils_nothing(shards, tmp_path, monkeypatch):
    samples, folder = shutil.copytree(shards[0].parent, tmp_path / "data"), tmp_path / "run"

    def run(data=samples, **changes):
        train.main([data], folder, **{"width": 128, "epochs": 1, "compiled": False} | changes)

    def is_refused(cause, **changes):
        with pytest.raises(LabError, match=cause):
            run(**changes)

    monkeypatch.setenv("CXX", "no-such-compiler")
    is_refused("--no-compile", compiled=True)
    is_refused("needs two shards", data=tmp_path / "typo")
    is_refused("is a folder", out=tmp_path)
    run()
    run(data=folder / ".." / "data")
    is_refused("other settings for epochs:", epochs=2)
    checkpoint = folder / "checkpoint.pt"
    for length in (5000, 0):
        checkpoint.write_bytes(checkpoint.read_bytes()[:length])
        is_refused(r"checkpoint\.pt is damaged")
    (samples / "1.samples").unlink()
    is_refused(r"1\.samples is missing")


@pytest.mark.parametrize("name", OTHER_VARIANTS)
def test_a_variants_features_are_the_kernels(name):
    torch.manual_seed(1)
    variant = VARIANTS[name]
    packed = [encode_position(b) for seed in range(3) for b in random_variant_game(name, seed, 120)]
    samples = make_samples(
        as_packed_positions(packed), [0] * len(packed), [1] * len(packed), variant
    )
    model = Model(128, variant=variant)
    with torch.no_grad():
        model.input_weights *= 3
        model.output_biases.normal_(0, 0.5)
    network = Network(model.quantised())
    model.start_from(network)
    assert model.quantised() == network_file(128, network.parameters[:], variant)
    probe = kernel_for(name).NnueProbe(Weights.load().packed, network.parameters, 128)
    outputs = [probe.set_position(each) or probe.output() for each in packed]
    assert np.abs(outputs - model(features_of(samples)).detach().numpy()).max() < 3


def test_self_play_goes_from_random_weights_to_a_network_and_can_be_resumed(tmp_path):
    def run(generations, variant="3check"):
        settings = {"width": 128, "positions": 400, "nodes": 20, "compiled": False, "workers": 1}
        reinforce.main(variant, tmp_path, generations, rate=0.02, **settings)

    run(1)
    first = (tmp_path / "0001.nn").stat().st_mtime_ns
    run(2)
    networks = [Network.load(path) for path in sorted(tmp_path.glob("*.nn"))]
    assert len(set(networks)) == 3
    assert {network.variant for network in networks} == {"3check"}
    assert (tmp_path / "0001.nn").stat().st_mtime_ns == first
    with pytest.raises(LabError, match="other settings for variant"):
        run(3, "horde")


def test_a_target_follows_the_game_back_as_far_as_a_random_move():
    turns = [Turn(bytearray([ply]), 0, True, was_best_played=ply != 1) for ply in range(4)]
    # White is to move after the four turns, and has won.
    rows = sorted(scored_positions(turns, outcome=1, trace_decay=0.5))
    scores = [score for _, score, _ in rows]
    assert scores[0] == scores[1] == 0 < scores[2] < scores[3]
    assert {result for _, _, result in rows} == {2}
