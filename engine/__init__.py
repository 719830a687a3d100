"""A chess engine. The names below are its whole public surface; docs/library.md shows their use.

They load on first use, because the build imports this package before there is a kernel to load.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_NAMES_BY_MODULE = {
    "board.fen": ["ParsedFen", "parse_fen"],
    "board.notation": ["parse_move"],
    "board.validation": ["check_position"],
    "book": ["Book", "BookRules", "risks_draw"],
    "coach.review": ["Review"],
    "coach.reviewed_move": ["ReviewedMove"],
    "errors": ["BuildError", "InputError", "NoLegalMoveError", "PositionError"],
    "eval.network": ["Network"],
    "eval.selection": ["choose_evaluation"],
    "eval.weights": ["Weights"],
    "explanation.explanation": ["Explanation", "SearchOpinion"],
    "explanation.network_opinion": ["NetworkOpinion", "PieceWorth"],
    "explanation.rows": ["Row"],
    "facade": ["Engine", "best_move", "explain", "review"],
    "levels": ["FULL_STRENGTH", "LEVEL_RATINGS", "RATINGS"],
    "limits": ["Clock", "Limits"],
    "native.loader": ["kernel_version", "processor_level"],
    "results": ["Line", "SearchResult"],
    "search.time_manager": ["TimeBudget", "allot_time"],
    "search_control": ["SearchControl"],
    "tablebases": ["Tablebases"],
}

if TYPE_CHECKING:
    from engine.board.fen import ParsedFen as ParsedFen
    from engine.board.fen import parse_fen as parse_fen
    from engine.board.notation import parse_move as parse_move
    from engine.board.validation import check_position as check_position
    from engine.book import Book as Book
    from engine.book import BookRules as BookRules
    from engine.book import risks_draw as risks_draw
    from engine.coach.review import Review as Review
    from engine.coach.reviewed_move import ReviewedMove as ReviewedMove
    from engine.errors import BuildError as BuildError
    from engine.errors import InputError as InputError
    from engine.errors import NoLegalMoveError as NoLegalMoveError
    from engine.errors import PositionError as PositionError
    from engine.eval.network import Network as Network
    from engine.eval.selection import choose_evaluation as choose_evaluation
    from engine.eval.weights import Weights as Weights
    from engine.explanation.explanation import Explanation as Explanation
    from engine.explanation.explanation import SearchOpinion as SearchOpinion
    from engine.explanation.network_opinion import NetworkOpinion as NetworkOpinion
    from engine.explanation.network_opinion import PieceWorth as PieceWorth
    from engine.explanation.rows import Row as Row
    from engine.facade import Engine as Engine
    from engine.facade import best_move as best_move
    from engine.facade import explain as explain
    from engine.facade import review as review
    from engine.levels import FULL_STRENGTH as FULL_STRENGTH
    from engine.levels import LEVEL_RATINGS as LEVEL_RATINGS
    from engine.levels import RATINGS as RATINGS
    from engine.limits import Clock as Clock
    from engine.limits import Limits as Limits
    from engine.native.loader import kernel_version as kernel_version
    from engine.native.loader import processor_level as processor_level
    from engine.results import Line as Line
    from engine.results import SearchResult as SearchResult
    from engine.search.time_manager import TimeBudget as TimeBudget
    from engine.search.time_manager import allot_time as allot_time
    from engine.search_control import SearchControl as SearchControl
    from engine.tablebases import Tablebases as Tablebases
else:
    __all__ = sorted(name for names in _NAMES_BY_MODULE.values() for name in names)

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                globals()[name] = getattr(import_module(f"engine.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'engine' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
