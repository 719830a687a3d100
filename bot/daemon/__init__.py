"""The running bot: one event loop that owns all state, and threads that only block for it."""

from bot.daemon.daemon import Daemon, Host
from bot.store.orders import ArenaEntry

__all__ = ["ArenaEntry", "Daemon", "Host"]
