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
    _last_playable: GameSettings | None = None

    @property
    def settings(self) -> GameSettings:
        """Settings that would leave the game with no engine for its variant do not apply to it."""
        settings = self.live.for_game(self.game.pairing)
        if self.game.variant.has_usual_rules or self._is_declared_in(settings):
            self._last_playable = settings
        return self._last_playable or settings

    @property
    def current(self) -> Config:
        return self.settings.config

    @property
    def assets(self) -> Assets:
        return self.settings.assets

    @property
    def is_declared(self) -> bool:
        """Whether there is an external engine, and it may know this game's rules."""
        return self._is_declared_in(self.settings)

    def is_external_at(self, strength: Strength) -> bool:
        """Only the built-in engine has levels and ratings."""
        return strength.is_full and self.assets.program is not None

    def _is_declared_in(self, settings: GameSettings) -> bool:
        needed = "chess960" if self.game.board.chess960 else self.game.variant.key
        if declaration := settings.declaration:
            return needed in declaration.variants
        return settings.assets.program is not None
