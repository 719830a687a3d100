"""These need PyTorch, which `make test` does not install. CI does."""

import shutil

import numpy as np
import pytest

from engine import InputError, Network, Weights
from engine.board.encoding import encode_position
from engine.native.loader import kernel
from lab.errors import LabError
from lab.samples.shards import as_packed_positions, make_samples, packed_positions_of, write_shard
from tests.engine.helpers import random_game

torch = pytest.importorskip("torch")

from lab import train  # noqa: E402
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
