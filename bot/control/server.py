"""Serves the control socket, and passes the operator's commands to the daemon."""

import asyncio
import json
import os
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import structlog

from bot.common.connections import Connections
from bot.common.errors import CommandError, SetupError
from bot.common.tasks import Scope
from bot.config import LoadedConfig, load_config
from bot.control import protocol
from bot.daemon import Daemon
from bot.model.challenges import GameTerms
from bot.model.status import as_status
from bot.store.data_dir import note_config
from bot.store.schedule import ArenaEntry

log = structlog.get_logger()

LONGEST_COMMAND_S = 5.0
MAX_CONNECTIONS = 32


class ControlServer:
    def __init__(self, daemon: Daemon, config_path: Path | None, web_url: str) -> None:
        self._daemon = daemon
        self._config_path = config_path and config_path.absolute()
        self._web_url = web_url
        self._reloading = asyncio.Lock()
        self._connections = Connections(MAX_CONNECTIONS, LONGEST_COMMAND_S)

    async def serve(self) -> None:
        """Serve from the login until cancelled. If there can be no socket, the bot plays on."""
        await self._daemon.logged_in.wait()
        folder = self._daemon.folder
        assert folder is not None
        note_config(folder, self._config_path)
        try:
            listener = protocol.listen(folder)
        except OSError as error:
            log.warning("`zeitnot status` and the like will not work", error=str(error))
            return
        scope = Scope()

        async def connect(accepted: socket.socket) -> None:
            scope.spawn(self._handle(*await asyncio.open_unix_connection(sock=accepted)))

        with listener:
            await scope.run(self._connections.accept(listener, connect))

    async def _handle(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, ValueError):
            if line := await reader.readline():
                self._connections.exempt(writer.transport)
                writer.write(protocol.as_line(await self._answer(line)))
                self._connections.restart_timeout(writer.transport)
                await writer.drain()

    async def _answer(self, line: bytes) -> dict[str, object]:
        try:
            return {"reply": await self._execute(json.loads(line))}
        except (SetupError, CommandError) as error:
            return {"error": str(error), "is_mistake": isinstance(error, SetupError)}
        # A fault in a command must not end the games.
        except Exception as error:
            log.warning("a command failed", exc_info=error)
            return {"error": f"the command failed: {error!r}", "is_mistake": False}

    async def _execute(self, request: Any) -> object:
        daemon = self._daemon
        modes: dict[str, Callable[[], None]] = {
            "status": lambda: None,
            "pause": daemon.pause,
            "resume": daemon.resume,
            "drain": daemon.drain,
        }
        if request.get("version") != protocol.VERSION:
            raise CommandError("the running bot is another version of Zeitnot; restart it")
        match request:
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
            case {"command": "block", "name": name}:
                daemon.block(name)
                return None
            case {"command": "unblock", "name": name}:
                config = daemon.config
                listed = name in (*config.challenge.block_list, *config.matchmaking.block_list)
                return {"was_blocked": daemon.unblock(name), "is_in_config": listed}
            case {"command": "resign", "game": game_id}:
                return await daemon.resign(game_id)
            case {"command": "join", "entry": entry}:
                return (await daemon.join_arena(ArenaEntry(**entry))).model_dump()
            case {"command": "leave"}:
                return daemon.leave_arena()
        raise CommandError("the running bot does not know this command")

    async def _reload(self) -> list[str]:
        """Reload the config, and return the warnings about it."""
        if self._config_path is None:
            raise SetupError("the bot was started without a config file, so restart it with one")
        async with self._reloading:
            try:
                loaded = await asyncio.to_thread(_load, self._config_path)
                unplayed = await self._daemon.try_engines(loaded.config, loaded.assets)
            except SetupError as error:
                log.warning("the settings stay as they were", faults=str(error))
                raise SetupError(f"the settings stay as they were:\n{error}") from None
            fixed = self._daemon.reload(loaded.config, loaded.assets)
        remarks = [
            *loaded.warnings,
            *unplayed,
            *(f"`{key}` changes only with a restart" for key in fixed),
        ]
        log.info("the settings are reloaded", warnings=remarks)
        return remarks


def _load(path: Path) -> LoadedConfig:
    loaded = load_config(path, os.environ)
    # The first engine reads the shipped files, which the games' loop must not wait for.
    loaded.assets.make_engine(hash_mb=1, threads=1)
    return loaded
