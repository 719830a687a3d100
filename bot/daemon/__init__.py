"""The running bot: one event loop that owns all state, and threads that only block for it."""

from bot.daemon.daemon import Daemon as Daemon
from bot.daemon.daemon import Host as Host
