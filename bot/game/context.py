"""What every game is given."""

from dataclasses import dataclass

from bot.client import Client
from bot.clock import Clock
from bot.config import Config
from bot.events import Account
from bot.game.lag import LagMeter
from bot.reports import Listener
from bot.thinking import Processor, Workshop


@dataclass(frozen=True)
class GameContext:
    account: Account
    config: Config
    clock: Clock
    client: Client
    workshop: Workshop
    correspondence_lane: Processor  # one such game thinks at a time
    lag: LagMeter
    report: Listener
