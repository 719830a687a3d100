"""The result and the record of a game that has ended."""

import chess

from bot.game.state import Game
from bot.lichess.events import STANDARD_START, GameSummary
from bot.model.records import Ending, GameRecord
from bot.model.strength import Strength
from bot.policy.actions import result_for


def ending_of(game: Game, finish_event: GameSummary | None) -> Ending:
    """Call this once the game's own stream or `finish_event` has said that it is over."""
    last_word = finish_event if finish_event and not game.is_over else game.state
    return Ending(result_for(game.color, last_word.status, last_word.winner), last_word.status)


def record_of(
    game: Game,
    finish_event: GameSummary | None,
    account: str,
    strength: Strength,
    engine: str,
    now: float,
) -> GameRecord:
    ending, setup = ending_of(game, finish_event), game.setup
    start = game.board.root().fen() if game.has_known_rules else setup.initial_fen
    return GameRecord(
        id=game.id,
        started_at=setup.created_at or now,
        ended_at=now,
        account=account,
        color=chess.COLOR_NAMES[game.color],
        rating=(setup.white if game.color else setup.black).rating,
        rating_change=finish_event.rating_diff if finish_event else None,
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
        level=strength.level,
        played_rating=strength.rating,
        engine=engine,
        result=ending.result,
        status=ending.status,
        plies=len(game.moves),
    )
