"""`Explanation`: the classical evaluation's rows, with what the network and a search say."""

from dataclasses import asdict, dataclass, field
from typing import Any

import chess

from engine.eval.selection import Evaluation
from engine.explanation.network_opinion import NetworkOpinion
from engine.explanation.rows import Breakdown, Row, row_changes
from engine.explanation.verdicts import tablebase_verdict, verdict_of
from engine.results import SearchResult

# A search disagrees with the rows when it gives another verdict, and is at least this far off.
DISAGREEMENT_CP = 75
SHOWN_PLIES = 8


@dataclass(frozen=True)
class SearchOpinion:
    """The result of a short search, from White's side. Tablebases overrule its verdict."""

    score: int
    mate_in: int | None
    depth: int
    # The PV in SAN, with move numbers.
    line: str
    verdict: str
    disagrees: bool

    @classmethod
    def of(cls, board: chess.Board, result: SearchResult, total: int) -> "SearchOpinion":
        sign = 1 if board.turn == chess.WHITE else -1
        score = sign * result.score_cp
        if result.mate_in is not None:
            verdict = f"{'White' if score > 0 else 'Black'} mates in {abs(result.mate_in)}"
            disagrees = verdict_of(score) != verdict_of(total)
            line = board.variation_san(result.pv)
            return cls(score, sign * result.mate_in, result.depth, line, verdict, disagrees)
        verdict = tablebase_verdict(board, result.table_result) or verdict_of(score)
        disagrees = verdict_of(score) != verdict_of(total) and abs(score - total) >= DISAGREEMENT_CP
        line = board.variation_san(result.pv[:SHOWN_PLIES])
        return cls(score, None, result.depth, line, verdict, disagrees)


@dataclass(frozen=True)
class Explanation:
    """Scores are whole centipawns from White's side, and the rows add up to `total` exactly."""

    fen: str
    _breakdown: Breakdown = field(repr=False)
    # "checkmate" or "stalemate". The rows do not take either into account.
    game_over: str | None
    search: SearchOpinion | None
    network: NetworkOpinion
    # The evaluation that this engine searches with. The rows explain the classical one.
    plays_by: Evaluation
    # The exact result in words, if the engine has tablebases that hold the position.
    tables: str | None = None

    @property
    def phase(self) -> float:
        """The game phase, from 1 with every piece on the board to 0 in a pawn ending."""
        return self._breakdown.phase

    @property
    def total(self) -> int:
        return self._breakdown.total

    @property
    def terms(self) -> tuple[Row, ...]:
        return self._breakdown.rows

    @property
    def verdict(self) -> str:
        return verdict_of(self.total)

    def changes_since(self, before: "Explanation") -> tuple[Row, ...]:
        """The rows that differ from an earlier position's, each as its gain for White."""
        return row_changes(before._breakdown, self._breakdown)

    def as_dict(self, before: "Explanation | None" = None) -> dict[str, Any]:
        """The object that `zeitnot explain --json` prints, with `before` as for `--after`."""
        fields: dict[str, Any] = {
            "fen": self.fen,
            "phase": round(self.phase, 3),
            "total": self.total,
            "terms": [asdict(row) for row in self.terms],
            "verdict": self.verdict,
            "game_over": self.game_over,
            "search": self.search and asdict(self.search),
            "network": asdict(self.network),
            "plays_by": self.plays_by,
            "tables": self.tables,
        }
        if before:
            fields["before"] = {"fen": before.fen, "total": before.total}
            fields["changes"] = [asdict(row) for row in self.changes_since(before)]
        return fields
