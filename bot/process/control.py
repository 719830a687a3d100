"""Takes the operator's orders from the control channel to the daemon."""

import asyncio
import json
import os
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import structlog

from bot import channel
from bot.config import LoadedConfig, load_config
from bot.daemon import ArenaEntry, Daemon
from bot.errors import CommandError, SetupError
from bot.home import note_config
from bot.invitations import GameTerms
from bot.process.status import as_status
from bot.tasks import Scope
from bot.web.connections import Connections

log = structlog.get_logger()

LONGEST_ORDER_S = 5.0
MAX_CONNECTIONS = 32


class Control:
    def __init__(self, daemon: Daemon, config_path: Path | None, web_url: str) -> None:
        self._daemon = daemon
        self._config_path = config_path and config_path.absolute()
        self._web_url = web_url
        self._reloading = asyncio.Lock()
        self._connections = Connections(MAX_CONNECTIONS, LONGEST_ORDER_S)

    async def serve(self) -> None:
        """From logging in until it is cancelled. The bot plays on without a channel."""
        await self._daemon.logged_in.wait()
        folder = self._daemon.folder
        assert folder is not None
        note_config(folder, self._config_path)
        try:
            listener = channel.listen(folder)
        except OSError as error:
            log.warning("`zeitnot status` and the like will not work", error=str(error))
            return
        scope = Scope()

        async def connect(accepted: socket.socket) -> None:
            scope.spawn(self._attend(*await asyncio.open_unix_connection(sock=accepted)))

        with listener:
            await scope.run(self._connections.accept(listener, connect))

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, ValueError):
            if line := await reader.readline():
                self._connections.exempt(writer.transport)
                writer.write(channel.as_line(await self._answer(line)))
                self._connections.restart_timeout(writer.transport)
                await writer.drain()

    async def _answer(self, line: bytes) -> dict[str, object]:
        try:
            return {"reply": await self._obey(json.loads(line))}
        except (SetupError, CommandError) as error:
            return {"error": str(error), "is_mistake": isinstance(error, SetupError)}
        # No order is worth a game.
        except Exception as error:
            log.warning("an order failed", exc_info=error)
            return {"error": f"the order failed: {error!r}", "is_mistake": False}

    async def _obey(self, order: Any) -> object:
        daemon = self._daemon
        modes: dict[str, Callable[[], None]] = {
            "status": lambda: None,
            "pause": daemon.pause,
            "resume": daemon.resume,
            "drain": daemon.drain,
        }
        if order.get("version") != channel.VERSION:
            raise CommandError("the running bot is another version of Zeitnot; restart it")
        match order:
            case {"command": str(command)} if command in modes:
                modes[command]()
                snapshot = daemon.snapshot()
                assert snapshot is not None
                return as_status(snapshot) | {"pid": os.getpid(), "web": self._web_url}
            case {"command": "reload"}:
                return await self._reload()
            case {"command": "challenge", "name": name, "terms": terms, "games": games}:
                outcome = await daemon.challenge(name, GameTerms(**terms), games)
                return outcome and {**vars(outcome), "site": daemon.config.url}
            case {"command": "stop_series", "name": name}:
                return daemon.stop_series(name)
            case {"command": "join", "entry": entry}:
                return (await daemon.join_arena(ArenaEntry(**entry))).model_dump()
            case {"command": "leave"}:
                return daemon.leave_arena()
        raise CommandError("the running bot does not know this order")

    async def _reload(self) -> list[str]:
        """Returns what is to be said about the new settings."""
        if self._config_path is None:
            raise SetupError("the bot was started without a config file, so restart it with one")
        async with self._reloading:
            try:
                loaded = await asyncio.to_thread(_load, self._config_path)
            except SetupError as error:
                log.warning("the settings stay as they were", faults=str(error))
                raise SetupError(f"the settings stay as they were:\n{error}") from None
            fixed = self._daemon.reload(loaded.config, loaded.equipment)
        remarks = [*loaded.warnings, *(f"`{key}` changes only with a restart" for key in fixed)]
        log.info("the settings are reloaded", warnings=remarks)
        return remarks


def _load(path: Path) -> LoadedConfig:
    loaded = load_config(path, os.environ)
    # The first engine of its kind reads the shipped files, which the games' loop must not wait for.
    loaded.equipment.make_engine(hash_mb=1, threads=1)
    return loaded
