"""The users who live in the sandbox, and answer the challenges that they get."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto

from bot.sandbox.game import Game
from bot.sandbox.model import Challenge, RefusalError, User
from bot.sandbox.site import Site
from bot.sandbox.sparring import SparringPartner

ANSWER_S = 1.0


class Temper(Enum):
    ACCEPTS = auto()
    DECLINES = auto()
    IGNORES = auto()


class Residents:
    def __init__(self, site: Site, partner: SparringPartner) -> None:
        """They all play as `partner` does."""
        self._site = site
        self._partner = partner
        self._tempers: dict[User, tuple[Temper, str]] = {}
        site.on_challenge.append(self._on_challenge)
        site.on_game_start.append(self._on_game_start)

    def add(self, user: User, temper: Temper = Temper.ACCEPTS, reason: str = "generic") -> User:
        self._site.register(user)
        self._tempers[user] = temper, reason
        return user

    def _on_challenge(self, offer: Challenge) -> None:
        if offer.challenged in self._tempers:
            asyncio.get_running_loop().call_later(ANSWER_S, self._answer, offer)

    def _answer(self, offer: Challenge) -> None:
        temper, reason = self._tempers[offer.challenged]
        with suppress(RefusalError):  # It has been withdrawn, or one of the two is capped.
            if temper is Temper.ACCEPTS:
                self._site.accept(offer.id, offer.challenged)
            elif temper is Temper.DECLINES:
                self._site.decline(offer.id, offer.challenged, reason)

    def _on_game_start(self, game: Game) -> None:
        for user in self._tempers.keys() & game.players.values():
            replace(self._partner, user=user).join(game)
