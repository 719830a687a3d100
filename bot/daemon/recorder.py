"""Writes each finished game to the database, with its rating change, and to its PGN file.

What a record still lacks is stored with it, and each step can be repeated. So after a crash or a
failure the work simply goes on.
"""

import asyncio
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple, NoReturn

import structlog

from bot.client import Client, RejectedError, RequestError
from bot.common.tasks import Scope, wait_at_most
from bot.config import Config, LiveConfig
from bot.lichess.events import GameSummary
from bot.model.pgn import as_pgn
from bot.model.records import GameRecord, MoveRecord
from bot.policy.timeouts import back_off_s
from bot.store import pgn_files
from bot.store.games import Awaited
from bot.store.store import Store

log = structlog.get_logger()

REMEMBERED_GAMES = 500
FINISH_EVENT_WAIT_S = 2.0
LONGEST_EXPORT_PAUSE_S = 600.0
DISK_RETRY_S = 10.0


class _Finished(NamedTuple):
    record: GameRecord
    moves: Sequence[MoveRecord]


@dataclass(eq=False)
class Recorder:
    store: Store
    config: LiveConfig
    client: Client
    scope: Scope

    def __post_init__(self) -> None:
        self.latest = deque(self.store.games.latest(REMEMBERED_GAMES), maxlen=REMEMBERED_GAMES)
        # The value is None for a game that is to be read from the database when its turn comes.
        self._incomplete: dict[str, _Finished | None] = {}
        self._rating_changes: dict[str, asyncio.Future[int]] = {}
        self._pgn_queue: asyncio.Queue[str] = asyncio.Queue()
        self._has_new_record = asyncio.Event()
        self._has_completed_one = asyncio.Event()

    def start(self) -> None:
        self.scope.spawn(self._keep_flushing())
        self.scope.spawn(self._keep_writing_pgn())

    def add(self, record: GameRecord, moves: Sequence[MoveRecord]) -> None:
        is_rated = record.rated and record.result != "aborted"
        awaits: Awaited = "rating_change" if is_rated and record.rating_change is None else "pgn"
        self.latest.append(record)
        self.store.games.record(record, moves, awaits)
        self._has_new_record.set()
        self._take_up(record.id, awaits, _Finished(record, moves))

    def note_finish(self, event: GameSummary) -> None:
        waiting = self._rating_changes.get(event.id)
        if waiting and not waiting.done() and event.rating_diff is not None:
            waiting.set_result(event.rating_diff)

    async def finish(self) -> None:
        """Return once every record is complete."""
        while self._incomplete:
            self._has_completed_one.clear()
            await self._has_completed_one.wait()

    def _take_up(self, game_id: str, awaits: Awaited, game: _Finished | None) -> None:
        self._incomplete[game_id] = game
        if awaits == "pgn":
            self._pgn_queue.put_nowait(game_id)
        else:
            self._rating_changes[game_id] = asyncio.get_running_loop().create_future()
            self.scope.spawn(self._add_rating_change(game_id))

    def _drop(self, game_id: str) -> None:
        self._incomplete.pop(game_id, None)
        self._has_completed_one.set()

    async def _keep_flushing(self) -> NoReturn:
        db = self.store.db
        while not await db.flush():
            await asyncio.sleep(DISK_RETRY_S)
        for game_id, awaits in (await self.store.games.incomplete()).items():
            if game_id not in self._incomplete:
                self._take_up(game_id, awaits, None)
        while True:
            if await wait_at_most(DISK_RETRY_S, self._has_new_record) or db.needs_flush:
                self._has_new_record.clear()
                await db.flush()

    async def _load(self, game_id: str) -> _Finished | None:
        """If the database cannot give the whole game now, the next run tries again."""
        if game := self._incomplete.get(game_id):
            return game
        games = self.store.games
        record, moves = await games.find(game_id), await games.moves(game_id)
        if record and len(moves) == record.plies:
            return _Finished(record, moves)
        self._drop(game_id)
        return None

    async def _add_rating_change(self, game_id: str) -> None:
        if game := await self._load(game_id):
            change = await self._rating_change(game.record)
            self.store.games.add_rating_change(game_id, change)
            record = replace(game.record, rating_change=change)
            self._take_up(game_id, "pgn", _Finished(record, game.moves))
        del self._rating_changes[game_id]

    async def _rating_change(self, record: GameRecord) -> int | None:
        """Return None if there is none, as when Lichess takes a game for a repeat of the last."""
        told = self._rating_changes[record.id]
        for failures in count():
            pause_s = back_off_s(failures, FINISH_EVENT_WAIT_S, LONGEST_EXPORT_PAUSE_S, jitter=0)
            await asyncio.wait([told], timeout=pause_s)
            if told.done():
                break
            try:
                return await self.client.rating_change(record.id, record.color)
            except RejectedError:
                return None
            except RequestError as error:
                log.warning("the rating change is not known yet", game=record.id, error=str(error))
        return told.result()

    async def _keep_writing_pgn(self) -> NoReturn:
        is_failing = False
        while True:
            game_id = await self._pgn_queue.get()
            try:
                await self._write_pgn(game_id)
                is_failing = False
            except OSError as error:
                if not is_failing:
                    log.warning("the PGN cannot be written yet", game=game_id, error=str(error))
                is_failing = True
                # It goes to the back, so that one file that cannot be written holds up no other.
                self._pgn_queue.put_nowait(game_id)
                await self._free_memory()
                await asyncio.sleep(DISK_RETRY_S)

    async def _write_pgn(self, game_id: str) -> None:
        config = self.config.current
        if config.pgn_directory:
            if not (game := await self._load(game_id)):
                return
            await self.store.db.in_thread(lambda: _add_to_file(game, config))
        self.store.games.complete(game_id)
        self._drop(game_id)

    async def _free_memory(self) -> None:
        """Drop the waiting games that the database has, since a folder can stay unwritable."""
        held = [game_id for game_id, game in self._incomplete.items() if game]
        if held and await self.store.db.flush():
            self._incomplete |= {game_id: None for game_id in held if game_id in self._incomplete}


def _add_to_file(game: _Finished, config: Config) -> None:
    assert config.pgn_directory is not None
    path = pgn_files.path_for(game.record, config.pgn_directory, config.pgn_file_grouping)
    try:
        pgn_files.add_game(path, game.record.id, as_pgn(*game, config.url))
    except ValueError as error:
        log.warning("the game cannot be put as PGN", game=game.record.id, error=str(error))
