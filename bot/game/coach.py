"""Puts the chat's questions to the worker, on a core that no move needs."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import chess

from bot.analysis.positions import exact_fen
from bot.analysis.process import SharedWorker
from bot.common.tasks import until_set
from bot.engines.scheduler import AFTER_ALL_ADVICE, AFTER_ALL_MOVES, CoreScheduler
from bot.game.state import Game


@dataclass(frozen=True)
class Coach:
    worker: SharedWorker
    cores: CoreScheduler

    async def ask(
        self, question: str, game: Game, moves: Sequence[chess.Move], *arguments: object
    ) -> Any:
        """Ask about the game after `moves`. Raise `InputError` if the worker cannot answer."""
        fen = exact_fen(game.board.root())
        spelt = " ".join(move.uci() for move in moves)
        due_at = AFTER_ALL_ADVICE if game.is_over else AFTER_ALL_MOVES
        with closing(self.worker.job(question, fen, spelt, *arguments)) as job:
            while not job.is_done:
                async with self.cores.lease(due_at) as lease:
                    await until_set(lease.preempted, job.finish())
                    job.pause()
        return job.result
