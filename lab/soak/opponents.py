"""The bot's opponents: they challenge, play, make offers, leave, and sometimes never come."""

import asyncio
import random
from contextlib import suppress
from typing import Literal, NoReturn

import chess

from bot.sandbox import Game, RefusalError, SparringPartner, Terms, User
from bot.sandbox.rules import BOARDS
from engine import Limits
from lab.simulation import ME, World
from lab.simulation.engine import DEPTH

_ODD_CASTLING = "rk5r/pppppppp/8/8/8/8/PPPPPPPP/RK5R b KQkq - 0 1"
_CLOCKS = [(30, 0), (60, 0), (60, 0), (0, 2), (60, 1), (120, 1), (180, 0), (180, 2), (300, 3)]
_COLORS: tuple[Literal["white", "black"], ...] = ("white", "black")
ANN = User("Ann")
_ABSENTEE = User("Absentee")


class Opponents:
    def __init__(self, world: World, rng: random.Random) -> None:
        self._site = world.site
        self._rng = rng
        self._partners = [
            SparringPartner(User(), think_s=2, slip_rate=0.5, rng=rng),
            SparringPartner(ANN, think_s=1, slip_rate=0.1, rng=rng),
            # This one is as strong as the simulated bot, so that games reach time trouble.
            SparringPartner(User("Rival", "BOT"), 0.3, 0, Limits(depth=DEPTH), rng),
        ]
        self.games_started = 0
        self._site.on_game_start.append(self._on_start)

    async def challenge(self, games: int) -> None:
        """Send challenges in bursts, until that many games have started."""
        while (wanted := games - self.games_started) > 0:
            pending = [offer for offer in self._site.pending() if offer.unattended_since is None]
            if not pending:
                for _ in range(min(wanted, self._rng.randint(1, 8))):
                    color = self._rng.choice(_COLORS)
                    self._site.challenge(self._challenger(), ME, self._terms(), color)
            elif (chance := self._rng.random()) < 0.01:
                offer = self._rng.choice(pending)
                self._site.cancel(offer.id, offer.challenger)
            elif chance < 0.05:
                self._site.walk_away(self._rng.choice(pending))
            await asyncio.sleep(self._rng.uniform(0, 4))

    async def act_in_games(self) -> NoReturn:
        while True:
            await asyncio.sleep(self._rng.expovariate(1 / 8))
            if games := [game for game in self._site.games_of(ME) if len(game.moves) > 3]:
                with suppress(RefusalError):
                    self._act_in(self._rng.choice(games))

    def _on_start(self, game: Game) -> None:
        self.games_started += 1
        game.spells_castling_e1g1 = self._rng.random() < 0.5
        game.claims_repetition = self._rng.random() < 0.5
        for partner in self._partners:
            partner.join(game)
        # Nobody aborts a correspondence game for the bot, and Lichess would leave it for a day.
        if _ABSENTEE in game.players.values() and game.terms.limit_s is None:
            asyncio.get_running_loop().call_later(900, game.end, "aborted")

    def _challenger(self) -> User:
        return _ABSENTEE if self._rng.random() < 0.03 else self._rng.choice(self._partners).user

    def _terms(self) -> Terms:
        limit_s, increment_s = self._rng.choice(_CLOCKS)
        chess960 = chess.Board.from_chess960_pos(self._rng.randrange(960)).fen()
        kinds = {
            Terms(limit_s, increment_s): 25,
            Terms(limit_s, increment_s, rated=True): 45,
            Terms(limit_s, increment_s, variant="chess960", fen=chess960): 12,
            Terms(limit_s, increment_s, variant="fromPosition", fen=_ODD_CASTLING): 6,
            Terms(None, days=1): 4,
            Terms(None): 2,
            Terms(limit_s, increment_s, variant=self._rng.choice(list(BOARDS))): 14,
        }
        return self._rng.choices(list(kinds), list(kinds.values()))[0]

    def _act_in(self, game: Game) -> None:
        their_color = not game.color_of(ME)
        them, chance = game.players[their_color], self._rng.random()
        if chance < 0.4:
            game.answer_draw(them, yes=True)
        elif chance < 0.6:
            game.answer_takeback(them, yes=True)
        elif chance < 0.65:
            game.add_time(their_color, 15)
        elif chance < 0.68:
            game.resign(them)
        elif game.is_turn_of(them) and chance < 0.95:
            game.take_back(self._rng.choice((1, 2)))
        elif game.is_turn_of(them) and game.terms.limit_s is not None:
            self._site.rooms[game.id].leave(them)
            for partner in self._partners:
                partner.walk_out(game)
