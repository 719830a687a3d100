"""What a search finds."""

from dataclasses import dataclass

import chess

from engine.kernel.types import MATE, is_mate


def moves_to_mate(score: int) -> int | None:
    """Negative when the side to move is the one mated."""
    if not is_mate(score):
        return None
    moves = (MATE - abs(score) + 1) // 2
    return moves if score > 0 else -moves


@dataclass(frozen=True)
class SearchResult:
    """Scores are for the side to move, and moves are in the board's own castling notation."""

    pv: tuple[chess.Move, ...]
    # Past 30,000 either way for a mate.
    score_cp: int
    depth: int
    seldepth: int
    nodes: int
    elapsed_ms: float
    # How full the table is, in thousandths.
    hashfull: int

    @property
    def move(self) -> chess.Move:
        return self.pv[0]

    @property
    def ponder(self) -> chess.Move | None:
        """The reply that the search expects."""
        return self.pv[1] if len(self.pv) > 1 else None

    @property
    def mate_in(self) -> int | None:
        """In moves, and negative when being mated."""
        return moves_to_mate(self.score_cp)

    @property
    def nodes_per_second(self) -> int:
        return round(1000 * self.nodes / max(self.elapsed_ms, 0.001))
