"""The person's games, one at a time. The session outlasts any page, and the process too."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import chess

from bot.common.clock import Clock
from bot.model.snapshot import Snapshot
from bot.model.strength import Strength
from bot.play.human_player import PERSON, HumanPlayer, LocalFeed
from bot.play.new_game import Color, NewGame
from bot.play.saved_game import SavedGame
from bot.sandbox import Game
from bot.sandbox.series import BOT
from bot.sandbox.site import Site
from bot.web.page_socket import Json, Updates
from engine import InputError


@dataclass(eq=False)
class PlaySession:
    site: Site
    clock: Clock
    snapshot: Callable[[], Snapshot | None]
    set_strength: Callable[[Strength], None]
    saved_in: Path

    def __post_init__(self) -> None:
        # The request, the strength and the FEN's notices are of the game that was asked for last.
        self._request: NewGame | None = None
        self._strength = Strength()
        self._notices: tuple[str, ...] = ()
        self._problem: str | None = None
        self._changed = asyncio.Event()
        self.human: HumanPlayer | None = None
        self.site.on_game_start.append(self._on_game_start)
        self.site.listen(PERSON, LocalFeed(self.clock, self._on_event))

    def resume(self) -> None:
        """Take up the game that the last run left unfinished. Call it before the daemon runs."""
        try:
            if not (saved := SavedGame.read(self.saved_in)):
                return
            self._request = saved.request
            self._prepare(saved.strength, ("this game goes on from the last run",))
            saved.replay(self.site)
        except InputError as error:
            self._problem = str(error)

    def close(self) -> None:
        self._save()

    def start(self, request: NewGame) -> None:
        color = request.pick_color()
        terms = request.pick_terms(color)
        self._prepare(request.strength, request.notices())
        self._request = request
        self.site.challenge(PERSON, BOT, terms, color)

    def rematch(self, game: Game) -> None:
        self._prepare(self._strength, notices=())
        if self._request and self._request.odds:
            # A plain rematch keeps the position, in which the person would then give the odds.
            color: Color = "black" if game.color_of(PERSON) == chess.WHITE else "white"
            self.site.challenge(PERSON, BOT, self._request.pick_terms(color), color)
        else:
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

    def _prepare(self, strength: Strength, notices: tuple[str, ...]) -> None:
        if self.human and not self.human.game.is_over:
            raise InputError("a game is going on")
        for earlier in self.site.pending():
            self.site.cancel(earlier.id, PERSON)
        self._strength, self._notices, self._problem = strength, notices, None
        self.set_strength(strength)

    def _save(self) -> None:
        if self.human and self._request:
            game, clocks_s = self.human.game, self.human.sheet.clocks_s
            # A disk that is full costs the saved game, and not the one that is being played.
            with suppress(OSError):
                if game.is_over:
                    self.saved_in.unlink(missing_ok=True)
                else:
                    SavedGame.of(game, self._request, self._strength, clocks_s).write(self.saved_in)

    def _on_game_start(self, game: Game) -> None:
        room, odds = self.site.rooms[game.id], self._request.odds if self._request else None
        self.human = HumanPlayer(room, self.clock, self._strength, odds, self._announce)
        if self._notices:
            self.human.notify(" ".join(f"{text[0].upper()}{text[1:]}." for text in self._notices))

    def _on_event(self, event: Json) -> None:
        if event["type"] == "challengeDeclined":
            snapshot = self.snapshot()
            cause = f": {snapshot.declines[-1].cause}" if snapshot and snapshot.declines else ""
            self._problem = f"the bot has declined{cause}"
        self._announce()

    def _announce(self) -> None:
        """Commands in the chat change the strength too, and only the daemon knows."""
        snapshot = self.snapshot()
        for view in snapshot.games if snapshot else ():
            if self.human and view.id == self.human.game.id and not self.human.game.is_over:
                self._strength = view.strength
                self.human.sheet.note_strength(view.strength)
        self._save()
        self._changed.set()
        self._changed = asyncio.Event()
