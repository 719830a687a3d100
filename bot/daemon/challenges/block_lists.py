"""The operator's own blocks, and the lists that other sites serve.

A list that cannot be fetched keeps its last names.
"""

import asyncio
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import NoReturn
from urllib.parse import urlsplit

import structlog

from bot.client import RequestError
from bot.client.look_ups import LookUpClient
from bot.common.tasks import wait_at_most
from bot.config import LiveConfig
from bot.lichess.limits import user_id
from engine.text_files import decode_text

log = structlog.get_logger()

REFRESH_S = 3600.0
RETRY_S = 300.0


@dataclass(eq=False)
class BlockLists:
    config: LiveConfig
    look_ups: LookUpClient
    by_operator: Collection[str]
    on_change: Callable[[], None]

    def __post_init__(self) -> None:
        self._names: dict[str, frozenset[str]] = {}  # by URL, for each that has been tried
        self._is_stale = asyncio.Event()

    @property
    def are_ready(self) -> bool:
        return self._urls() <= self._names.keys()

    def blocks(self, user: str, urls: Iterable[str]) -> bool:
        return any(user in self._names.get(url, ()) for url in urls)

    def refresh(self) -> None:
        self._is_stale.set()

    async def keep_fresh(self) -> NoReturn:
        while True:
            self._is_stale.clear()
            fetched = await asyncio.gather(*map(self._fetch, self._urls()))
            self.on_change()
            await wait_at_most(REFRESH_S if all(fetched) else RETRY_S, self._is_stale)

    def _urls(self) -> set[str]:
        config = self.config.current
        more = config.matchmaking.online_block_list if config.matchmaking.is_on else ()
        return {*config.every_listed("online_block_list"), *more}

    async def _fetch(self, url: str) -> bool:
        try:
            self._names[url] = read_names(await self.look_ups.file(url))
        except RequestError as error:
            # The rest of the address may hold a secret.
            host = urlsplit(url).hostname
            log.warning("a block list cannot be fetched", host=host, error=str(error))
            self._names.setdefault(url, frozenset())
            return False
        return True


def read_names(content: bytes) -> frozenset[str]:
    """Read one name a line. A `#` starts a comment."""
    lines = (line.partition("#")[0] for line in decode_text(content).splitlines())
    return frozenset(filter(None, map(user_id, lines)))
