"""The person's games, one at a time. The session outlasts any page, so a reload loses nothing."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from bot.common.clock import Clock
from bot.model.snapshot import Snapshot
from bot.play.human_player import PERSON, HumanPlayer, LocalFeed
from bot.play.new_game import NewGame
from bot.sandbox import Game
from bot.sandbox.series import BOT
from bot.sandbox.site import Site
from bot.web.page_socket import Json, Updates
from engine import FULL_STRENGTH, InputError


@dataclass(eq=False)
class PlaySession:
    site: Site
    clock: Clock
    snapshot: Callable[[], Snapshot | None]
    set_level: Callable[[int], None]

    def __post_init__(self) -> None:
        # The level and the FEN's notices are those of the game that was asked for last.
        self._level = FULL_STRENGTH
        self._notices: tuple[str, ...] = ()
        self._problem: str | None = None
        self._changed = asyncio.Event()
        self.human: HumanPlayer | None = None
        self.site.on_game_start.append(self._on_game_start)
        self.site.listen(PERSON, LocalFeed(self.clock, self._on_event))

    def start(self, request: NewGame) -> None:
        terms = request.pick_terms()
        self._prepare(request.level, request.notices())
        self.site.challenge(PERSON, BOT, terms, request.pick_color())

    def rematch(self, game: Game) -> None:
        self._prepare(self._level, notices=())
        self.site.offer_rematch(game, PERSON)

    async def updates(self) -> Updates:
        while True:
            changed = self._changed
            yield {
                "game": self.human and self.human.view(),
                "bot": BOT.name,
                "is_waiting": bool(self.site.pending()),
                "problem": self._problem,
            }
            await changed.wait()

    def _prepare(self, level: int, notices: tuple[str, ...]) -> None:
        if self.human and not self.human.game.is_over:
            raise InputError("a game is going on")
        for earlier in self.site.pending():
            self.site.cancel(earlier.id, PERSON)
        self._level, self._notices, self._problem = level, notices, None
        self.set_level(level)

    def _on_game_start(self, game: Game) -> None:
        self.human = HumanPlayer(self.site.rooms[game.id], self.clock, self._level, self._announce)
        if self._notices:
            self.human.notify(" ".join(f"{text[0].upper()}{text[1:]}." for text in self._notices))

    def _on_event(self, event: Json) -> None:
        if event["type"] == "challengeDeclined":
            snapshot = self.snapshot()
            cause = f": {snapshot.declines[-1].cause}" if snapshot and snapshot.declines else ""
            self._problem = f"the bot has declined{cause}"
        self._announce()

    def _announce(self) -> None:
        """`!level` in the chat changes the level too, and only the daemon knows."""
        snapshot = self.snapshot()
        for view in snapshot.games if snapshot else ():
            if self.human and view.id == self.human.game.id and not self.human.game.is_over:
                self._level = view.level
                self.human.sheet.note_level(view.level)
        self._changed.set()
        self._changed = asyncio.Event()
