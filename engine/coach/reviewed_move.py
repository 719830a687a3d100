"""`ReviewedMove`: what a review says of one move."""

from dataclasses import dataclass, field
from typing import Any

import chess

from engine.coach.scale import Judgement
from engine.results import moves_to_mate

GLYPHS: dict[Judgement | None, str] = {
    "inaccuracy": "?!",
    "mistake": "?",
    "blunder": "??",
    None: "",
}
PLIES_WITHOUT_REASON = 5


@dataclass(frozen=True)
class ReviewedMove:
    """Chances are from 0 to 100, and for the side that moves."""

    # The game's first move is ply 1.
    ply: int
    # This is the position before the move.
    board: chess.Board = field(repr=False)
    move: chess.Move
    chances_before: float
    chances_after: float
    # These are on Lichess's scale, and from White's side. A mate scores beyond 30,000.
    score_before_cp: int
    score_cp: int
    judgement: Judgement | None = None
    # The fields below are for bad moves. This line starts with the better move.
    best_line: tuple[chess.Move, ...] = ()
    # This line starts with the reply that punishes the move.
    refutation: tuple[chess.Move, ...] = ()
    reason: str | None = None
    # This is the kind of the error in a few words, by which errors can be counted.
    cause: str | None = None
    motifs: tuple[str, ...] = ()
    missed_motifs: tuple[str, ...] = ()
    # These are pairs of squares that show the reason, on the board after the move.
    arrows: tuple[tuple[chess.Square, chess.Square], ...] = ()
    # Of people with this rating, these shares would play the better move, and this one.
    rating: int | None = None
    found_by: float | None = None
    played_by: float | None = None

    @property
    def color(self) -> chess.Color:
        return self.board.turn

    @property
    def san(self) -> str:
        return self.board.san(self.move)

    @property
    def mate_in(self) -> int | None:
        """The moves until mate after this one: negative if Black mates, and 0 if this does."""
        return moves_to_mate(self.score_cp)

    @property
    def mate_in_before(self) -> int | None:
        return moves_to_mate(self.score_before_cp)

    @property
    def label(self) -> str:
        """The move with its number and its judgement's sign, as in `14...Nd5??`."""
        return self.board.variation_san([self.move]) + GLYPHS[self.judgement]

    @property
    def best(self) -> str | None:
        """The better move, in SAN."""
        return self.board.san(self.best_line[0]) if self.best_line else None

    @property
    def is_miss(self) -> bool:
        """Whether the reason names the better move."""
        if not (self.reason and self.best_line):
            return False
        return self.board.variation_san(self.best_line[:1]) in self.reason

    @property
    def text(self) -> str | None:
        """The reason, or the better line where no reason is certain."""
        if self.reason or not self.best_line:
            return self.reason
        return f"Better was {self.board.variation_san(self.best_line[:PLIES_WITHOUT_REASON])}."

    @property
    def people(self) -> str | None:
        """A sentence on how many people of the mover's rating would find the better move."""
        if self.found_by is None or self.played_by is None:
            return None
        found, played = (_in_a_hundred(share) for share in (self.found_by, self.played_by))
        return (
            f"Of 100 players rated {self.rating}, {found} would find {self.best},"
            f" and {played} would play {self.san}."
        )

    def as_dict(self) -> dict[str, Any]:
        return {
            "ply": self.ply,
            "color": chess.COLOR_NAMES[self.color],
            "move_number": self.board.fullmove_number,
            "san": self.san,
            "uci": self.move.uci(),
            "score_cp": self.score_cp if self.mate_in is None else None,
            "mate_in": self.mate_in,
            "chances_before": round(self.chances_before, 1),
            "chances_after": round(self.chances_after, 1),
            "judgement": self.judgement,
            "best": self.best,
            "best_line": _sans(self.board, self.best_line),
            "refutation": _sans(self.board, (self.move, *self.refutation))[1:],
            "text": self.text,
            "cause": self.cause,
            "motifs": list(self.motifs),
            "missed_motifs": list(self.missed_motifs),
            "rating": self.rating,
            "found_by": self.found_by and round(self.found_by, 3),
            "played_by": self.played_by and round(self.played_by, 3),
        }


def _in_a_hundred(share: float) -> str:
    count = round(100 * share)
    return {0: "hardly one", 100: "nearly all"}.get(count, f"about {count}")


def _sans(board: chess.Board, moves: tuple[chess.Move, ...]) -> list[str]:
    board = board.copy(stack=False)
    return [board.san_and_push(move) for move in moves]
