"""The one table at which the person plays. It outlasts any page, so a reload loses nothing."""

import asyncio
from collections.abc import Callable

from bot.cli.play.seat import PERSON, Ear, Seat
from bot.cli.play.wishes import Wish
from bot.clock import Clock
from bot.sandbox import Game
from bot.sandbox.series import BOT
from bot.sandbox.site import Site
from bot.snapshot import Snapshot
from bot.web.visit import Json, News
from engine import FULL_STRENGTH, InputError


class Table:
    def __init__(
        self,
        site: Site,
        clock: Clock,
        snapshot: Callable[[], Snapshot | None],
        set_level: Callable[[int], None],
    ) -> None:
        self._site = site
        self._clock = clock
        self._snapshot = snapshot
        self._set_level = set_level
        # The level and the FEN's notices are those of the game that was asked for last.
        self._level = FULL_STRENGTH
        self._notices: tuple[str, ...] = ()
        self._problem: str | None = None
        self._changed = asyncio.Event()
        self.seat: Seat | None = None
        site.on_game_start.append(self._sit_down)
        site.listen(PERSON, Ear(clock, self._hear))

    def start(self, wish: Wish) -> None:
        terms = wish.draw_terms()
        self._prepare(wish.level, wish.notices())
        self._site.challenge(PERSON, BOT, terms, wish.draw_color())

    def rematch(self, game: Game) -> None:
        self._prepare(self._level, notices=())
        self._site.offer_rematch(game, PERSON)

    async def news(self) -> News:
        while True:
            changed = self._changed
            yield {
                "game": self.seat and self.seat.view(),
                "bot": BOT.name,
                "is_waiting": bool(self._site.pending()),
                "problem": self._problem,
            }
            await changed.wait()

    def _prepare(self, level: int, notices: tuple[str, ...]) -> None:
        if self.seat and not self.seat.game.is_over:
            raise InputError("a game is going on")
        for earlier in self._site.pending():
            self._site.cancel(earlier.id, PERSON)
        self._level, self._notices, self._problem = level, notices, None
        self._set_level(level)

    def _sit_down(self, game: Game) -> None:
        self.seat = Seat(self._site.rooms[game.id], self._clock, self._level, self._announce)
        if self._notices:
            self.seat.notify(" ".join(f"{text[0].upper()}{text[1:]}." for text in self._notices))

    def _hear(self, event: Json) -> None:
        if event["type"] == "challengeDeclined":
            snapshot = self._snapshot()
            cause = f": {snapshot.declines[-1].cause}" if snapshot and snapshot.declines else ""
            self._problem = f"the bot has declined{cause}"
        self._announce()

    def _announce(self) -> None:
        """`!level` in the chat changes the level too, and only the daemon knows."""
        snapshot = self._snapshot()
        for view in snapshot.games if snapshot else ():
            if self.seat and view.id == self.seat.game.id and not self.seat.game.is_over:
                self._level = view.level
                self.seat.sheet.note_level(view.level)
        self._changed.set()
        self._changed = asyncio.Event()
