"""Lichess's variants: their keys, names and rules."""

from dataclasses import dataclass

import chess
import chess.variant


@dataclass(frozen=True)
class Variant:
    key: str
    name: str  # as in PGN
    board: type[chess.Board]

    @property
    def has_usual_rules(self) -> bool:
        return self.board is chess.Board

    @property
    def played_as(self) -> str:
        """The key under which books, online sources and engines know it."""
        return "standard" if self.key == "fromPosition" else self.key

    def perf(self, speed: str) -> str:
        """Return the key of the rating that a game at this speed counts towards."""
        return speed if self.played_as == "standard" else self.key


VARIANTS = {
    variant.key: variant
    for variant in (
        Variant("standard", "Standard", chess.Board),
        Variant("chess960", "Chess960", chess.Board),
        Variant("fromPosition", "From Position", chess.Board),
        Variant("antichess", "Antichess", chess.variant.AntichessBoard),
        Variant("atomic", "Atomic", chess.variant.AtomicBoard),
        Variant("crazyhouse", "Crazyhouse", chess.variant.CrazyhouseBoard),
        Variant("horde", "Horde", chess.variant.HordeBoard),
        Variant("kingOfTheHill", "King of the Hill", chess.variant.KingOfTheHillBoard),
        Variant("racingKings", "Racing Kings", chess.variant.RacingKingsBoard),
        Variant("threeCheck", "Three-check", chess.variant.ThreeCheckBoard),
    )
}
USUAL_VARIANTS = tuple(key for key, variant in VARIANTS.items() if variant.has_usual_rules)


def variant_of(key: str) -> Variant:
    """A variant that Lichess adds later keeps its key, and is shown on the usual board."""
    return VARIANTS.get(key) or Variant(key, key, chess.Board)
