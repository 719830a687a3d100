"""The running bot: one event loop that owns all state, and threads that only block for it."""

from bot.daemon.arena import ArenaEntry
from bot.daemon.daemon import Daemon, Host

__all__ = ["ArenaEntry", "Daemon", "Host"]
