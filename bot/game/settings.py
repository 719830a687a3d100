"""One game's settings: those of the file, as its rules change them for that game."""

from dataclasses import dataclass

from bot.config import Assets, Config, GameSettings, LiveConfig
from bot.game.state import Game
from bot.model.strength import Strength


@dataclass(eq=False)
class GameConfig:
    """A reload applies from the next move on, so read these anew for each decision."""

    live: LiveConfig
    game: Game

    @property
    def settings(self) -> GameSettings:
        return self.live.for_game(self.game.pairing)

    @property
    def current(self) -> Config:
        return self.settings.config

    @property
    def assets(self) -> Assets:
        return self.settings.assets

    @property
    def is_declared(self) -> bool:
        """Whether there is an external engine, and it may know this game's rules."""
        needed = "chess960" if self.game.board.chess960 else self.game.variant.key
        if declaration := self.settings.declaration:
            return needed in declaration.variants
        return self.assets.program is not None

    def is_external_at(self, strength: Strength) -> bool:
        """Only the built-in engine has levels and ratings."""
        return strength.is_full and self.assets.program is not None
