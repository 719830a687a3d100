"""The variants that the engine plays. They go by python-chess's names for `UCI_Variant`."""

import re
from dataclasses import dataclass

import chess
import chess.variant

from engine.errors import InputError, PositionError


@dataclass(frozen=True)
class Variant:
    board: type[chess.Board]
    # The most pieces that White and Black can have on the board.
    most_pieces: tuple[int, int] = (16, 16)
    has_castling: bool = True
    # Whether it has pockets or checks to count, as `engine.kernel.board.counters` holds them.
    has_counters: bool = False

    @property
    def name(self) -> str:
        return str(self.board.uci_variant)

    @property
    def title(self) -> str:
        return "standard chess" if self.is_standard else self.board.aliases[0]

    @property
    def is_standard(self) -> bool:
        return self.board is chess.Board


STANDARD = Variant(chess.Board)
ANTICHESS = Variant(chess.variant.AntichessBoard, has_castling=False)
ATOMIC = Variant(chess.variant.AtomicBoard)
CRAZYHOUSE = Variant(chess.variant.CrazyhouseBoard, (31, 31), has_counters=True)
HORDE = Variant(chess.variant.HordeBoard, (36, 16))
KING_OF_THE_HILL = Variant(chess.variant.KingOfTheHillBoard)
RACING_KINGS = Variant(chess.variant.RacingKingsBoard, (8, 8), has_castling=False)
THREE_CHECK = Variant(chess.variant.ThreeCheckBoard, has_counters=True)

VARIANTS = {
    variant.name: variant
    for variant in (
        STANDARD,
        ANTICHESS,
        ATOMIC,
        CRAZYHOUSE,
        HORDE,
        KING_OF_THE_HILL,
        RACING_KINGS,
        THREE_CHECK,
    )
}


def variant_of(board: chess.Board) -> Variant:
    """Raise `PositionError` for anything but a board of a variant that the engine plays."""
    if not isinstance(board, chess.Board):
        raise PositionError(f"expected a chess.Board, not {type(board).__name__}")
    if board.uci_variant not in VARIANTS:
        raise PositionError(f"the engine plays {', '.join(VARIANTS)}, but not {board.uci_variant}")
    return VARIANTS[board.uci_variant]


def variant_named(name: str) -> Variant:
    """Read any of python-chess's names for a variant, which include Lichess's, in any spelling."""
    if _letters(name) == "chess960":
        return STANDARD
    for variant in VARIANTS.values():
        if _letters(name) in map(_letters, [variant.name, *variant.board.aliases]):
            return variant
    raise InputError(f"the variant must be one of {', '.join(VARIANTS)}, not {name[:40]!r}")


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def require_standard(board: chess.Board, feature: str) -> None:
    """Raise `PositionError` for a variant's board. `feature` is a plural, such as `reviews`."""
    if not (variant := variant_of(board)).is_standard:
        raise PositionError(
            f"{feature} are only for standard chess and Chess960, not {variant.title}"
        )
