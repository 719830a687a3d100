import chess
import pytest

from engine import Engine, InputError, Limits, Weights, explain
from engine.eval.terms import all_terms
from engine.kernel.eval.terms import KNIGHT_PLACEMENT, KNIGHT_VALUE

NINE_QUEENS = "6k1/5ppp/8/8/8/8/QQQQQ3/QQQQK3 w"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return Weights.load(tmp_path / "mine.toml")

    return load


def changed(weights):
    shipped = Weights.load()
    return {
        (phase, index): value
        for phase in ("mg", "eg")
        for index, value in enumerate(getattr(weights, phase))
        if value != getattr(shipped, phase)[index]
    }


@pytest.mark.parametrize(
    "text",
    [
        "knight_value = 777",
        "knight_value =\N{NO-BREAK SPACE}777",
        "knight_value = {mg = 777, eg = 777}",
        'version = "1"\n[Knight-Value]\r\nMG = "777"\r\neg = 777.0\r\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_changes_only_what_it_names(load, text, encoding):
    assert changed(load(text, encoding)) == {("mg", KNIGHT_VALUE): 777, ("eg", KNIGHT_VALUE): 777}


def test_one_square_can_be_changed_by_name(load):
    assert changed(load("knight_placement.mg.e5 = 777")) == {
        ("mg", KNIGHT_PLACEMENT + chess.E5): 777
    }


def test_a_piece_square_table_is_written_with_the_eighth_rank_first(load):
    weights = load(f'base = "zero"\nknight_placement = {[77] + [0] * 63}')
    assert explain("N3k3/7p/8/8/8/8/7P/4K3 w", weights=weights, search=False).total == 77


def test_the_material_only_example_counts_one_three_three_five_nine():
    explanation = explain("4k3/7p/8/8/8/8/PP6/RNBQK3 w", weights=Weights.load("material-only"))
    assert [row.score for row in explanation.terms] == [100, 300, 300, 500, 900]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("knigth_value = 1", "did you mean knight_value"),
        ("knight = 1", "did you mean knight_"),
        ("knight_value.middle = 1", "no phase of knight_value"),
        ("knight_placement.mg.i9 = 1", "no entry of knight_placement"),
        ("knight_value = 10001", "from -10000 to 10000"),
        ("knight_value = 3.25", "whole centipawns"),
        ("knight_value = nan", "whole centipawns"),
        ("knight_value = true", "whole centipawns"),
        ("knight_value = [300, 320]", "mg = ..., eg = ..."),
        ("no_pawns = 129", "128ths from 0 to 128"),
        ("version = 2", "version is 2"),
        ('base = "other"', "base must be"),
        ("knight_value = 1\nknight_value = 2", "line 2"),
        ("knight_value = 1\nKnight_Value = 2", "twice"),
        ("a = " + "[" * 100_000, "not valid TOML"),
        ("#" * 300_000, "larger than"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_its_cause(load, text, cause):
    with pytest.raises(InputError, match=r"mine\.toml") as refusal:
        load(text)
    assert cause in str(refusal.value)


@pytest.mark.parametrize("extreme", [10_000, -10_000])
def test_the_largest_weights_neither_overflow_nor_pass_for_a_mate(load, extreme):
    weights = load(
        "\n".join(f"{term.id} = {0 if term.is_scaling else extreme}" for term in all_terms())
    )
    explanation = explain(NINE_QUEENS, weights=weights, search=False)
    assert explanation.total == sum(row.score for row in explanation.terms) == 2 * extreme
    assert Engine(weights=weights).search(chess.Board(), Limits(depth=4)).mate_in is None


def test_engines_keep_their_own_weights():
    plain, material = Engine(), Engine(weights=Weights.load("material-only"))
    board = chess.Board("4k3/pp6/8/8/8/8/PP6/R3K3 w - - 0 1")
    assert material.explain(board).total == 500 != plain.explain(board).total
