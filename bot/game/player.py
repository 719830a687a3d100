"""Plays the bot's side of one game: it moves, ponders, answers offers, aborts and claims."""

import asyncio
import math
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import structlog

from bot.client import Client, RequestError
from bot.common.clock import Clock
from bot.common.tasks import KeyedTask, Scope
from bot.game.delivery import MoveDelivery
from bot.game.move_sources import MoveSources
from bot.game.notes import GameNotes
from bot.game.search import GameSearch
from bot.game.settings import GameConfig
from bot.game.state import Game
from bot.game.stream import GameStream
from bot.game.strengths import Strengths
from bot.model.reports import Choice, Listener, MovePlayed
from bot.policy import timeouts
from bot.policy.actions import Abort, Action, ClaimVictory, Park, PlayMove, Resign, next_action
from bot.policy.offers import (
    Answer,
    Offers,
    ScoreHistory,
    accepts_draw,
    answer_to,
    pieces_left,
    wants_draw,
    wants_to_resign,
)
from bot.policy.timing import external_pacing_ms, human_think_ms, longest_pacing_ms, pause_ms

ASK_AGAIN_S = 5.0
# The countdown is in whole seconds, so the first claim can come a moment early.
CLAIM_TRIES = 3


@dataclass(eq=False, kw_only=True)
class BotPlayer:
    game: Game
    stream: GameStream
    sources: MoveSources
    search: GameSearch
    notes: GameNotes
    strengths: Strengths
    config: GameConfig
    client: Client
    clock: Clock
    scope: Scope
    report: Listener
    on_abort_refused: Callable[[], None]
    on_park: Callable[[], None]

    def __post_init__(self) -> None:
        self._log = structlog.get_logger(game=self.game.id)
        self._action = KeyedTask[Action](self.scope, self._perform)
        self._answer = KeyedTask(self.scope, self._send_answer)
        self._pondering = KeyedTask(self.scope, self.search.ponder)
        self._delivery: MoveDelivery | None = None
        self._seen_moves = self.game.moves
        self._last_moved_at = -math.inf
        # The opponent may change the strength while a move is on its way.
        self._moving_at = self.strengths.of(self.game)

    @property
    def undelivered_for_s(self) -> float:
        delivery = self._delivery if self.game.our_turn else None
        return self.clock.now() - delivery.sent_at if delivery else 0

    def update(self, is_over: bool) -> None:
        """Call this after each event. A task that no longer suits the game is cancelled at once."""
        self._note_changes()
        game, is_live = self.game, self.game.is_confirmed and not is_over
        if is_live and game.has_known_rules:
            self.search.prepare(self.strengths.of(game))
        self._pondering.set(self.search.line_to_ponder() if is_live else None)
        self._action.set(next_action(game.situation(), self.config.current) if is_live else None)
        self._answer.set(self._answer_due() if is_live else None)

    async def play_move(self) -> None:
        game, began_at, self._delivery = self.game, self.clock.now(), None
        if not any(game.board.legal_moves):
            return
        self._moving_at = self.strengths.of(game)
        found = await self.sources.look_up(self._moving_at)
        choice = found if isinstance(found, Choice) else await self.search.best_move(found)
        await self._wait_before_moving(choice, began_at)
        history = self._score_history(next_move=choice)
        settings = self.config.current.engine.draw_or_resign
        if choice.resigns or wants_to_resign(history, settings):
            await self._try_to_resign("substitute" if choice.resigns else "draw_or_resign")
        self._delivery = MoveDelivery(game, self.stream, self.client, self.clock, choice, began_at)
        # An offer that comes with a move also accepts the opponent's.
        is_draw_wanted = accepts_draw if game.offers.draw else wants_draw
        await self._delivery.run(offers_draw=is_draw_wanted(history, settings))

    def _score_history(self, next_move: Choice | None = None) -> ScoreHistory:
        game, is_full = self.game, self.strengths.of(self.game).is_full
        other_lines = next_move.search.lines[1:] if next_move and next_move.search else ()
        return ScoreHistory(
            self.notes.our_moves(game, next_move),
            pieces=pieces_left(game.board),
            is_friendly=not (is_full or game.setup.rated),
            gives_odds=is_full and game.gives_odds,
            alternative_cp=max((line.score_cp for line in other_lines), default=-math.inf),
        )

    async def _perform(self, action: Action) -> None:
        match action:
            case PlayMove():
                await self.play_move()
            case Abort(at):
                await self.clock.sleep_until(at)
                await self._abort()
            case ClaimVictory(at):
                await self.clock.sleep_until(at)
                for _ in range(CLAIM_TRIES):
                    await self._end_game("claim-victory")
                    await asyncio.sleep(ASK_AGAIN_S)
            case Park(at):
                # Staying invites a quick exchange of moves, and games with a clock come first.
                if not self.client.rate_limit.is_tight:
                    await self.clock.sleep_until(at)
                self.on_park()
            case Resign():
                self._log.warning("this variant is unknown")
                await self._end_game("resign")

    def _note_changes(self) -> None:
        game, before = self.game, self._seen_moves
        self._seen_moves = game.moves
        if game.moves[: len(before)] != before:
            self.notes.note_takeback(game)
        if self._delivery and (played := self._delivery.conclude()):
            self._delivery, self._last_moved_at = None, self.clock.now()
            self.notes.note_move(
                game, played, self._moving_at, self.search.engine_label(self._moving_at)
            )
            self._log_move(played)
            self.report(played)

    def _log_move(self, played: MovePlayed) -> None:
        choice = played.choice
        found: dict[str, object] = {"source": choice.source}
        if search := choice.search:
            score = choice.assessment.score_text
            found = {"score": score, "depth": search.depth, "nodes": search.nodes}
            found |= {} if choice.source == "search" else {"source": choice.source}
        self._log.info(
            "move",
            ply=played.ply + 1,
            move=choice.move.uci(),
            **found,
            think_ms=round(played.think_ms),
            lag_ms=None if played.lag_ms is None else round(played.lag_ms),
            clock_ms=played.clock_ms,
        )

    async def _wait_before_moving(self, choice: Choice, began_at: float) -> None:
        """A rating may ask for a pause, and so may the settings and the limit on requests."""
        now, config = self.clock.now(), self.config.current
        think_ms, idle_ms = (now - began_at) * 1000, (now - self._last_moved_at) * 1000
        move_clock = self.game.move_clock(now)
        wait_ms = pause_ms(move_clock, len(self.game.moves), think_ms, idle_ms, config)
        if not self._moving_at.is_full:
            difficulty = (choice.search and choice.search.difficulty) or 0
            lag_ms, deviation = self.client.lag.estimate_ms, random.normalvariate()
            human_ms = human_think_ms(
                move_clock, len(self.game.moves), difficulty, deviation, lag_ms, config
            )
            wait_ms = max(wait_ms, human_ms - think_ms)
        if wait_ms:
            await asyncio.sleep(wait_ms / 1000)
        longest_ms, unused_ms = longest_pacing_ms(move_clock, config), 0.0
        if self.config.is_external_at(self._moving_at):
            spent_ms, lag_ms = think_ms + wait_ms, self.client.lag.estimate_ms
            longest_ms, unused_ms = external_pacing_ms(move_clock, spent_ms, lag_ms, config)
        await self.client.rate_limit.pace_move(longest_ms / 1000, unused_ms / 1000)

    def _answer_due(self) -> Answer | None:
        game, config = self.game, self.config.current
        if game.offers == Offers():
            return None
        history, takebacks = self._score_history(), self.notes.takebacks(game.id)
        return answer_to(game.offers, history, game.our_turn, len(game.moves), takebacks, config)

    async def _send_answer(self, answer: Answer) -> None:
        rule = self._rule_behind("draw_or_resign") if answer.offer == "draw" else {}
        self._log.info("answering an offer", offer=answer.offer, yes=answer.yes, **rule)
        try:
            await self.client.answer(self.game.id, answer.offer, answer.yes)
        except RequestError as error:
            self._log.warning("the answer failed", error=str(error))

    async def _try_to_resign(self, key: str) -> None:
        """If that works, the end of the game cancels this task. If not, the move is still due."""
        self._log.info("ending the game", by="resign", **self._rule_behind(key))
        urgency_s, lag_s = self.game.urgency_s(self.clock.now()), self.client.lag.estimate_s
        with suppress(TimeoutError, RequestError):
            async with asyncio.timeout(timeouts.move_timeout_s(urgency_s, lag_s)):
                await self.client.end_game(self.game.id, "resign")
                await asyncio.sleep(timeouts.echo_timeout_s(lag_s))

    def _rule_behind(self, key: str) -> dict[str, str]:
        rule = self.config.settings.rule_behind("engine", key)
        return {"rule": rule} if rule else {}

    async def _abort(self) -> None:
        if await self._end_game("abort"):
            await asyncio.sleep(ASK_AGAIN_S)
            await self.stream.refresh()
        self.game.abort_refused = True
        self.on_abort_refused()

    async def _end_game(self, how: Literal["abort", "resign", "claim-victory"]) -> bool:
        """Return whether the server agreed."""
        self._log.info("ending the game", by=how)
        try:
            await self.client.end_game(self.game.id, how)
        except RequestError as error:
            self._log.info("the game goes on", refused=how, error=str(error))
            return False
        return True
