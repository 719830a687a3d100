"""Writes weights as the TOML that `engine.Weights.load` reads."""

from engine import Weights
from engine.eval.terms import Term, all_terms
from engine.eval.weights import FORMAT_VERSION, file_order

HEADER = f"""\
# The classical evaluation's weights, written by `python -m lab.tune`.
# mg is the middlegame value and eg the endgame value. docs/evaluation.md gives the format.
version = {FORMAT_VERSION}
base = "zero"
"""
MOST_NUMBERS_ON_A_LINE = 16


def _numbers(term: Term, values: tuple[int, ...]) -> str:
    ordered = [values[term.start + entry] for entry in file_order(term)]
    if not term.axes:
        return str(ordered[0])
    width = 8 if term.is_piece_square_table else min(len(term.axes[-1]), MOST_NUMBERS_ON_A_LINE)
    if len(ordered) == width:
        return str(ordered)
    rows = [ordered[at : at + width] for at in range(0, len(ordered), width)]
    return "[\n" + "".join("".join(f"{n:5}," for n in row) + "\n" for row in rows) + "]"


def _legend(term: Term) -> str:
    if term.is_piece_square_table:
        return "  # a8 to h1, for White; Black's are mirrored"
    axes = [", ".join(axis) if len(axis) <= 5 else f"{axis[0]} to {axis[-1]}" for axis in term.axes]
    notes = [" by ".join(axes)] * bool(axes) + ["128ths taken away"] * term.is_scaling
    return f"  # {'; '.join(notes)}" if notes else ""


def as_toml(weights: Weights) -> str:
    return HEADER + "".join(
        f"\n[{term.id}]{_legend(term)}\n"
        f"mg = {_numbers(term, weights.mg)}\neg = {_numbers(term, weights.eg)}\n"
        for term in all_terms()
    )
