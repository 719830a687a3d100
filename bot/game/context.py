"""What every game is given."""

from dataclasses import dataclass

from bot.client import Client
from bot.clock import Clock
from bot.config import Config, LiveConfig
from bot.events import Account
from bot.game.lag import LagMeter
from bot.game.notebook import Notebook
from bot.game.turn_checks import TurnChecks
from bot.reports import Listener
from bot.thinking import Workshop


@dataclass(frozen=True)
class GameContext:
    account: Account
    settings: LiveConfig
    clock: Clock
    client: Client
    workshop: Workshop
    notebook: Notebook
    lag: LagMeter
    turn_checks: TurnChecks
    report: Listener

    @property
    def config(self) -> Config:
        """Ask anew for each decision, so that a reload reaches the running games."""
        return self.settings.current

    def level_in(self, game_id: str) -> int:
        return self.notebook.level(game_id) or self.config.engine.level
