"""The settings of a running bot, and those that the rules give one game."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from bot.config.assets import Assets
from bot.config.conditions import Pairing
from bot.config.model import Config
from bot.config.program import Declaration, Program

REMEMBERED_PAIRINGS = 256


@dataclass(frozen=True)
class GameSettings:
    config: Config
    assets: Assets
    rules: tuple[int, ...]  # the indexes of those that apply
    declaration: Declaration | None  # of the external engine, once it has been tried

    @property
    def rule_labels(self) -> list[str]:
        return list(map(self.config.rule_label, self.rules))

    def rule_behind(self, part: str, *keys: str) -> str | None:
        """Name the last rule that sets any of these keys of `challenge`, `engine` or `greeting`."""
        rules = self.config.rules
        setting = [i for i in self.rules if any(rules[i].sets(part, key) for key in keys)]
        return self.config.rule_label(setting[-1]) if setting else None


class LiveConfig:
    """A reload replaces the settings, so read them anew for each decision."""

    def __init__(self, current: Config, assets: Assets) -> None:
        self.declarations: dict[Program, Declaration] = {}
        self.replace(current, assets)

    @property
    def untried_programs(self) -> list[Program]:
        return [program for program in self.assets.programs if program not in self.declarations]

    def declare(self, declarations: Mapping[Program, Declaration]) -> None:
        self.declarations.update(declarations)
        self.for_game.cache_clear()

    def replace(self, current: Config, assets: Assets) -> None:
        self.current, self.assets = current, assets
        self.for_game = lru_cache(REMEMBERED_PAIRINGS)(self._settings_for)

    def _settings_for(self, game: Pairing) -> GameSettings:
        config = self.current
        rules = config.rules_for(game)
        assets = self.assets.by_rules.get(config.changing("engine", rules), self.assets)
        declaration = self.declarations.get(assets.program) if assets.program else None
        return GameSettings(config.with_rules(rules), assets, rules, declaration)
