"""Answers `!why`, `!threat` and `!hint` in one game."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from typing import Any

import chess
import structlog

from bot.game.coach import Coach
from bot.game.state import Game
from bot.lichess.events import Room
from bot.policy import replies
from engine import InputError

LONGEST_WAIT_S = 20.0

Moves = tuple[chess.Move, ...]


@dataclass(eq=False)
class Advice:
    game: Game
    coach: Coach

    def __post_init__(self) -> None:
        self._one_at_a_time = asyncio.Lock()
        # Each question's latest answer is kept with the moves that it is about.
        self._answers: dict[str, tuple[Moves, Any]] = {}
        self._hints_given: Counter[Room] = Counter()

    async def lines(self, question: str, room: Room) -> list[str]:
        game, moves = self.game, self.game.moves
        if game.setup.rated:
            return [replies.NO_ANALYSIS]
        if not game.variant.has_usual_rules:
            return [replies.NO_COACH]
        if question != "why" and game.our_turn:
            return [replies.NOT_YOUR_TURN]
        moves = moves[:-1] if game.our_turn else moves
        if not moves and question != "hint":
            return [replies.NO_MOVE_YET]
        try:
            async with asyncio.timeout(LONGEST_WAIT_S), self._one_at_a_time:
                answer: list[Any] = await self._answer(question, moves)
        except TimeoutError:
            return [replies.TOO_BUSY]
        except InputError as error:
            structlog.get_logger().warning("no advice", game=game.id, error=str(error))
            return [replies.NO_OPINION]
        # A hint or a threat would mislead once the position has changed.
        if question != "why" and game.moves != moves:
            return []
        if question != "hint":
            return answer
        self._hints_given[room] += 1
        step: list[str] = answer[min(self._hints_given[room], len(answer)) - 1]
        return step

    async def _answer(self, question: str, moves: Moves) -> Any:
        if question not in self._answers or self._answers[question][0] != moves:
            self._answers[question] = moves, await self.coach.ask(question, self.game, moves)
            if question == "hint":
                self._hints_given.clear()
        return self._answers[question][1]
