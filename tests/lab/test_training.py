"""These need PyTorch, which `make test` does not install. CI does."""

import shutil

import numpy as np
import pytest

from engine import InputError, Network
from engine.board.encoding import encode_position
from engine.variants import VARIANTS
from lab.errors import LabError
from lab.samples.shards import as_packed_positions, make_samples, packed_positions_of, write_shard
from lab.samples.variant_games import Turn, scored_positions
from tests.engine.helpers import OTHER_VARIANTS, random_game, random_variant_game
from tests.engine.networks import probe_for

torch = pytest.importorskip("torch")

from lab import reinforce, train  # noqa: E402
from lab.training.features import features_of  # noqa: E402
from lab.training.input_layer import InputLayer  # noqa: E402
from lab.training.layered_model import LayeredModel  # noqa: E402
from lab.training.single_layer_model import SingleLayerModel, SparseLayer  # noqa: E402
from lab.training.soap import Soap  # noqa: E402
from lab.training.trainer import Plan, Trainer  # noqa: E402
from lab.training.unit_order import with_sorted_units  # noqa: E402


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


def kernel_outputs(network, packed_positions):
    probe = probe_for(VARIANTS[network.variant].board(), network)
    return np.array(
        [probe.set_position(memoryview(each)) or probe.output() for each in packed_positions]
    )


def scrambled_layered_model(width):
    """Every bucket differs from the others, as it does after training."""
    torch.manual_seed(1)
    model = LayeredModel(width)
    with torch.no_grad():
        for weights in model.parameters():
            weights.add_(0.06 * torch.randn_like(weights))
    model.keep_quantisable()
    return model


@pytest.mark.parametrize("width", [128, 384])
def test_the_kernel_is_close_to_the_single_layer_model(width):
    torch.manual_seed(1)
    model, samples = SingleLayerModel(width), samples_scored_by_pawns(range(4))
    with torch.no_grad():
        model.input_weights *= 3
        model.own_weights.normal_(0, 0.1)
        model.output_biases.normal_(0, 0.5)
    expected = model(samples).detach().numpy()
    outputs = kernel_outputs(Network(model.quantised()), packed_positions_of(samples))
    assert expected.std() > 100
    assert np.abs(outputs - expected).mean() < 0.06 * expected.std()


@pytest.mark.parametrize("width", [128, 384])
def test_the_kernel_gives_the_layered_models_scores(width):
    model, samples = scrambled_layered_model(width), samples_scored_by_pawns(range(4))
    expected = model(samples).detach().numpy()
    assert expected.std() > 50
    outputs = kernel_outputs(Network(model.quantised()), packed_positions_of(samples))
    assert np.abs(outputs - expected).max() < 2


def test_sorting_the_units_changes_the_file_and_no_score():
    network = Network(scrambled_layered_model(256).quantised())
    samples = samples_scored_by_pawns(range(2))
    in_order = Network(with_sorted_units(network, samples))
    assert in_order != network
    packed = packed_positions_of(samples)
    assert list(kernel_outputs(in_order, packed)) == list(kernel_outputs(network, packed))


@pytest.mark.parametrize("threads", [1, 2])
def test_the_compiled_input_layer_has_the_gradients_of_plain_pytorch(threads, monkeypatch):
    torch.manual_seed(1)
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    samples = samples_scored_by_pawns(range(3))
    samples = samples[np.argsort(np.bitwise_count(samples["occupied"]))]
    features = features_of(samples, [0] * 4 + [1] * 28)
    shapes = (2, 2, 768, 128), (2, 768, 128), (2, 128), (2, 8, 16, 128)
    weights = [(torch.randint(-9, 12, shape) / 128).requires_grad_() for shape in shapes]
    own, shared, biases, first = weights

    inputs = torch.from_numpy(features.active.toarray()).float()
    sums = inputs @ (own + shared[:, None]).flatten(1, 2) + biases[:, None]
    firsts, seconds = torch.nn.functional.hardtanh(sums, 0, 127 / 128).chunk(2, -1)
    products = (firsts * seconds).reshape(2, -1, 128)
    rounded = products + ((128 * products).floor() / 128 - products).detach()
    plain = torch.einsum("bsi,bsui->su", rounded, first[:, features.buckets])
    compiled = InputLayer(2, 2, product_penalty=0)(features, *weights)
    assert torch.allclose(compiled, plain, atol=1e-4)

    given = torch.randn_like(plain)
    both = (torch.autograd.grad(each, weights, given) for each in (compiled, plain))
    for ours, theirs in zip(*both, strict=True):
        assert (ours - theirs).norm() < 0.05 * theirs.norm()


def test_soap_is_far_ahead_of_adam_where_the_inputs_are_correlated():
    torch.manual_seed(1)
    inputs = torch.randn(200, 12) + 6 * torch.randn(200, 3) @ torch.randn(3, 12)
    targets = inputs @ torch.randn(12, 4)

    def loss_with(optimiser_class):
        weights = torch.zeros(12, 4, requires_grad=True)
        optimiser = optimiser_class([weights], lr=0.03, weight_decay=0)
        for _ in range(250):
            optimiser.zero_grad()
            (loss := (inputs @ weights - targets).square().mean()).backward()
            optimiser.step()
        return loss.item()

    assert loss_with(Soap) < 0.1 * loss_with(torch.optim.AdamW)


def test_the_sparse_layer_has_the_gradient_of_a_dense_one():
    active = features_of(samples_scored_by_pawns([1])).active
    weights = torch.randn(768, 4, requires_grad=True)
    (sparse,) = torch.autograd.grad(SparseLayer.apply(weights, active).square().sum(), weights)
    dense_inputs = torch.from_numpy(active.toarray()).float()
    (dense,) = torch.autograd.grad((dense_inputs @ weights).square().sum(), weights)
    assert (sparse - dense).norm() < 0.005 * dense.norm()


@pytest.mark.parametrize("model_class", [LayeredModel, SingleLayerModel])
def test_an_interrupted_run_ends_as_an_unbroken_one_does(shards, tmp_path, model_class):
    def trainer(name):
        torch.manual_seed(1)
        plan = Plan(shards[1:], shards[:1], epochs=4, result_share=0)
        return Trainer(model_class(128), plan, tmp_path / name)

    unbroken = trainer("unbroken.pt")
    list(unbroken.train())
    next(trainer("broken.pt").train())
    resumed = trainer("broken.pt")
    assert list(resumed.train()) == [2, 3, 4]
    assert resumed.model.quantised() == unbroken.model.quantised()
    assert unbroken.losses[-1][0] < unbroken.losses[0][0]


@pytest.mark.parametrize("single_layer", [False, True])
def test_one_command_goes_from_samples_to_a_network(shards, tmp_path, single_layer):
    settings = {"width": 128, "epochs": 2, "compiled": False, "single_layer": single_layer}
    train.main([shards[0].parent], tmp_path, **settings)
    network = Network.load(tmp_path / "network.nn")
    assert (network.width, network.is_layered) == (128, not single_layer)
    assert (tmp_path / "loss.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("width", [128, 1024])
def test_however_far_the_weights_stray_the_engine_accepts_them(width):
    model = SingleLayerModel(width)
    with torch.no_grad():
        for weights in model.parameters():
            weights.normal_(0, 10)
    with pytest.raises(InputError, match="could overflow"):
        Network(model.quantised())
    model.keep_quantisable()
    assert Network(model.quantised()).width == width


def test_however_far_a_layered_models_weights_stray_the_engine_accepts_them():
    model = LayeredModel(128)
    with torch.no_grad():
        for weights in model.parameters():
            weights.normal_(0, 10_000)
    assert Network(model.quantised()).is_layered


def test_each_mistake_is_named_and_spoils_nothing(shards, tmp_path, monkeypatch):
    samples, folder = shutil.copytree(shards[0].parent, tmp_path / "data"), tmp_path / "run"

    def run(data=samples, **changes):
        train.main([data], folder, **{"width": 128, "epochs": 1, "compiled": False} | changes)

    def is_refused(cause, **changes):
        with pytest.raises(LabError, match=cause):
            run(**changes)

    monkeypatch.setenv("CXX", "no-such-compiler")
    is_refused("--no-compile", compiled=True, single_layer=True)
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
    model = SingleLayerModel(128, variant=variant)
    with torch.no_grad():
        model.input_weights *= 3
        model.output_biases.normal_(0, 0.5)
    network = Network(model.quantised())
    model.start_from(network)
    assert Network(model.quantised()) == network
    assert np.abs(kernel_outputs(network, packed) - model(samples).detach().numpy()).max() < 3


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
