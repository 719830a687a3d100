"""One game, from its stream to its moves and its record."""

from bot.game.context import GameContext
from bot.game.lag import LagMeter
from bot.game.notebook import Notebook
from bot.game.session import GameSession, Parting
from bot.game.state import Game
from bot.game.turn_checks import TurnChecks

__all__ = ["Game", "GameContext", "GameSession", "LagMeter", "Notebook", "Parting", "TurnChecks"]
