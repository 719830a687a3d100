"""One game, from its stream to its moves."""

from bot.game.context import GameContext
from bot.game.lag import LagMeter
from bot.game.session import GameSession, Parting

__all__ = ["GameContext", "GameSession", "LagMeter", "Parting"]
