"""The settings: one typed model, read from lichess-bot's YAML."""

from bot.config.assets import Assets as Assets
from bot.config.challenge import ChallengeSettings as ChallengeSettings
from bot.config.conditions import Pairing as Pairing
from bot.config.greeting import GreetingSettings as GreetingSettings
from bot.config.live import GameSettings as GameSettings
from bot.config.live import LiveConfig as LiveConfig
from bot.config.loader import LoadedConfig as LoadedConfig
from bot.config.loader import load_config as load_config
from bot.config.matchmaking import MatchmakingSettings as MatchmakingSettings
from bot.config.matchmaking import MatchTerms as MatchTerms
from bot.config.model import Config as Config
from bot.config.model import WebSettings as WebSettings
