"""From a position and an allowance of time to a move, on engines and cores that games share."""

from bot.thinking.pool import EnginePool
from bot.thinking.processor import Processor
from bot.thinking.searcher import Searcher, SearchJob
from bot.thinking.thinker import Thinker, Workshop

__all__ = ["EnginePool", "Processor", "SearchJob", "Searcher", "Thinker", "Workshop"]
