"""The end of a game: its result, its record and its PGN."""

import asyncio
from contextlib import suppress
from dataclasses import replace

import chess

from bot.client import RequestError
from bot.events import STANDARD_START, GameSummary
from bot.game.context import GameContext
from bot.game.narration import log_end
from bot.game.state import Game
from bot.policy.duties import result_for
from bot.records import GameRecord
from bot.reports import GameEnded

FINISH_EVENT_WAIT_S = 2.0
EXPORT_WAIT_S = 5.0


async def close_game(
    game: Game, finish_event: asyncio.Future[GameSummary], context: GameContext
) -> None:
    """Call once the game's own stream or `finish_event` has said that it is over."""
    last_word = game.state if game.is_over else finish_event.result()
    result = result_for(game.color, last_word.status, last_word.winner)
    ended = GameEnded(game.id, result, last_word.status)
    record = _record(game, ended, context)
    context.notebook.record(game, record)
    log_end(ended)
    context.report(ended)
    if record.rated and result != "aborted":
        record = replace(record, rating_change=await _rating_change(record, finish_event, context))
        context.notebook.record(game, record)
    context.notebook.write_pgn(game, record, context.config)


async def _rating_change(
    record: GameRecord, finish_event: asyncio.Future[GameSummary], context: GameContext
) -> int | None:
    """Only the event stream tells it unasked, and that does not replay a game's end."""
    await asyncio.wait([finish_event], timeout=FINISH_EVENT_WAIT_S)
    if finish_event.done() and (change := finish_event.result().rating_diff) is not None:
        return change
    with suppress(TimeoutError, RequestError):
        async with asyncio.timeout(EXPORT_WAIT_S):
            return await context.client.rating_change(record.id, record.color)
    return None


def _record(game: Game, ended: GameEnded, context: GameContext) -> GameRecord:
    setup, now = game.setup, context.clock.wall()
    start = game.board.root().fen() if game.is_playable else setup.initial_fen
    return GameRecord(
        id=game.id,
        started_at=setup.created_at or now,
        ended_at=now,
        account=context.account.username,
        color=chess.COLOR_NAMES[game.color],
        rating=(setup.white if game.color else setup.black).rating,
        opponent=game.opponent.label,
        opponent_title=game.opponent.title,
        opponent_rating=game.opponent.rating,
        variant=setup.variant,
        initial_fen=None if setup.initial_fen == STANDARD_START else start,
        speed=setup.speed,
        rated=setup.rated,
        initial_s=round(game.initial_s) if game.has_clock else None,
        increment_s=game.increment_ms // 1000 if game.has_clock else None,
        days=setup.days_per_turn,
        arena=setup.tournament_id,
        level=context.level_in(game.id),
        result=ended.result,
        status=ended.status,
        plies=len(game.moves),
    )
