"""The settings: one typed model, read from lichess-bot's YAML."""

from bot.config.challenge import ChallengeSettings
from bot.config.equipment import Equipment
from bot.config.greeting import GreetingSettings
from bot.config.loader import LiveConfig, LoadedConfig, load_config
from bot.config.matchmaking import MatchmakingSettings, MatchTerms
from bot.config.model import Config, WebSettings

__all__ = [
    "ChallengeSettings",
    "Config",
    "Equipment",
    "GreetingSettings",
    "LiveConfig",
    "LoadedConfig",
    "MatchTerms",
    "MatchmakingSettings",
    "WebSettings",
    "load_config",
]
