"""The names and descriptions of the classical evaluation's terms, from `data/terms.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import chess

from engine.kernel.eval import terms as layout

GROUPS = ("material", "pieces", "pawns", "king", "threats", "space", "endgame")
CATALOGUE = Path(__file__).parents[1] / "data" / "terms.toml"

AXES = {
    "square": chess.SQUARE_NAMES,
    "rank": [f"rank{rank}" for rank in range(1, 9)],
    "minor": ["knight", "bishop"],
    "piece": ["knight", "bishop", "rook", "queen"],
    "victim": ["pawn", "knight", "bishop", "rook", "queen"],
    "queen": ["no_queen", "queen"],
    "opposition": ["opposed", "unopposed"],
    "shelter_file": ["own_file", "inner_file", "outer_file"],
}


@dataclass(frozen=True)
class Term:
    id: str
    group: str
    name: str
    description: str
    # "+" for a bonus and "-" for a penalty, which the tuner keeps to; "" where either may do.
    sign: str
    # The entries' names, one list for each dimension; none for a term with a single weight.
    axes: tuple[tuple[str, ...], ...]
    # The index of its first entry among the kernel's weights.
    start: int

    @property
    def entries(self) -> list[str]:
        return ["_".join(names) for names in product(*self.axes)]

    @property
    def weights(self) -> range:
        return range(self.start, self.start + len(self.entries))

    @property
    def is_scaling(self) -> bool:
        """Whether its weights are 128ths of an advantage to take away, instead of centipawns."""
        return self.start >= layout.KING_AND_PAWN_DRAW

    @property
    def is_piece_square_table(self) -> bool:
        return self.axes == (tuple(chess.SQUARE_NAMES),)


def _axis(written: str | int | list[str]) -> tuple[str, ...]:
    if isinstance(written, int):
        return tuple(str(count) for count in range(written + 1))
    return tuple(AXES[written] if isinstance(written, str) else written)


@cache
def all_terms() -> tuple[Term, ...]:
    """Return the terms by group, in the order in which an explanation lists them."""
    catalogue = tomllib.loads(CATALOGUE.read_text(encoding="utf-8"))
    return tuple(
        Term(
            id=term_id,
            group=group,
            name=term["name"],
            description=term["description"],
            sign=term.get("sign", ""),
            axes=tuple(map(_axis, term.get("by", []))),
            start=getattr(layout, term_id.upper()),
        )
        for group in GROUPS
        for term_id, term in catalogue[group].items()
    )
