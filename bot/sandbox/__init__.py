"""A stand-in for Lichess on loopback, for the demo and the tests.

It shares no model with the bot's client, or a misreading of the protocol would cancel out.
"""

from bot.sandbox.faults import Break, Fault
from bot.sandbox.game import Game
from bot.sandbox.model import RefusalError, Terms, User
from bot.sandbox.residents import Residents, Temper
from bot.sandbox.server import Sandbox
from bot.sandbox.sparring import SparringPartner

__all__ = [
    "Break",
    "Fault",
    "Game",
    "RefusalError",
    "Residents",
    "Sandbox",
    "SparringPartner",
    "Temper",
    "Terms",
    "User",
]
