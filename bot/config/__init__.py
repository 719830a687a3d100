"""The settings: one typed model, read from lichess-bot's YAML."""

from bot.config.loader import LoadedConfig, load_config
from bot.config.model import ChallengeSettings, Config, GreetingSettings, WebSettings

__all__ = [
    "ChallengeSettings",
    "Config",
    "GreetingSettings",
    "LoadedConfig",
    "WebSettings",
    "load_config",
]
