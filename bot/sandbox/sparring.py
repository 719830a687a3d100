"""An opponent that lives in the sandbox."""

import asyncio
import random
from contextlib import suppress
from dataclasses import dataclass, field
from weakref import WeakSet

import chess

import engine
from bot.sandbox.game import Game
from bot.sandbox.model import RefusalError, User


@dataclass
class SparringPartner:
    """Searches a little, and now and then plays any move at all."""

    user: User = field(default_factory=lambda: User("Sparring"))
    think_s: float = 0.1  # on average
    slip_rate: float = 0.1
    limits: engine.Limits = field(default_factory=lambda: engine.Limits(depth=2))
    rng: random.Random = field(default_factory=random.Random)
    brain: engine.Engine = field(default_factory=lambda: engine.Engine(hash_mb=1))
    _abandoned: WeakSet[Game] = field(default_factory=WeakSet, init=False)

    def join(self, game: Game) -> None:
        """Play out `game`, if it is one of ours."""
        if self.user in game.players.values():
            game.watchers.append(lambda: self._consider(game))
            self._consider(game)

    def walk_out(self, game: Game) -> None:
        self._abandoned.add(game)

    def choose(self, board: chess.Board) -> chess.Move:
        # A random first move makes the games differ.
        if len(board.move_stack) < 2 or self.rng.random() < self.slip_rate:
            return self.rng.choice(list(board.legal_moves))
        return self.brain.search(board, self.limits).move

    def _consider(self, game: Game) -> None:
        if game.is_turn_of(self.user):
            think_s = min(
                self.think_s * self.rng.uniform(0, 2), game.clock.left_s(game.board.turn) / 10
            )
            asyncio.get_running_loop().call_later(think_s, self._move, game, len(game.moves))

    def _move(self, game: Game, ply: int) -> None:
        if game.is_turn_of(self.user) and len(game.moves) == ply and game not in self._abandoned:
            # Its own flag may fall with this very move.
            with suppress(RefusalError):
                game.move(self.user, self.choose(game.board).uci())
