"""From a position and an allowance of time to a move, on engines and cores that games share."""

from bot.thinking.processor import NEVER_DUE
from bot.thinking.searcher import Searcher, SearchJob
from bot.thinking.thinker import Brief, Thinker
from bot.thinking.workshop import MakeSearcher, Workshop, real_searcher

__all__ = [
    "NEVER_DUE",
    "Brief",
    "MakeSearcher",
    "SearchJob",
    "Searcher",
    "Thinker",
    "Workshop",
    "real_searcher",
]
