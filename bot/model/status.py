"""Turns a snapshot into the object that `zeitnot status --json` prints."""

from dataclasses import asdict

import chess

from bot.lichess.events import Challenge
from bot.model.challenges import OutgoingChallenge
from bot.model.reports import assess
from bot.model.snapshot import GameView, Snapshot


def as_status(snapshot: Snapshot) -> dict[str, object]:
    return {
        "at": snapshot.at,
        "account": snapshot.account.username,
        "mode": snapshot.mode,
        "connected": snapshot.connected,
        "lag_ms": snapshot.lag_ms,
        "slots": snapshot.slots,
        "slots_taken": snapshot.slots_taken,
        "games": [_game(view) for view in snapshot.games],
        "correspondence_waiting": snapshot.correspondence_waiting,
        "queue": [_challenge(challenge) for challenge in snapshot.queue],
        "declines": [
            _challenge(said.challenge)
            | {"at": said.at, "reason": said.reason, "cause": said.cause, "rule": said.rule}
            for said in snapshot.declines
        ],
        "blocked": list(snapshot.blocked),
        "engine_failures": [
            {
                "at": one.at,
                "game": one.game_id,
                "engine": one.engine,
                "cause": one.cause,
                "outcome": one.outcome,
            }
            for one in snapshot.engine_failures
        ],
        "challenging": [_outgoing(challenge) for challenge in snapshot.outgoing],
        "series": [
            _outgoing(series.challenge) | {"started": series.started, "games": series.games}
            for series in snapshot.series
        ],
        "arena": snapshot.arena,
        "next_matchmaking_at": snapshot.next_matchmaking_at,
        "bot_games": asdict(snapshot.bot_games),
        "challenge_points": asdict(snapshot.challenge_points),
    }


def _game(view: GameView) -> dict[str, object]:
    return {
        "id": view.id,
        "opponent": view.opponent.label,
        "color": chess.COLOR_NAMES[view.color],
        "speed": view.setup.speed,
        "rated": view.setup.rated,
        "level": view.strength.level,
        "played_rating": view.strength.rating,
        "engine": view.engine,
        "rules": list(view.rules),
        "ply": view.ply,
        "fen": view.fen,
        "our_ms": view.our_ms,
        "their_ms": view.their_ms,
        "score": view.search and assess(view.search).score_text,
        "depth": view.search and view.search.depth,
    }


def _challenge(challenge: Challenge) -> dict[str, object]:
    terms = (
        f"{challenge.time_control} {'rated' if challenge.rated else 'casual'} {challenge.variant}"
    )
    return {"opponent": challenge.challenger.label, "terms": terms}


def _outgoing(challenge: OutgoingChallenge) -> dict[str, object]:
    return {"opponent": challenge.opponent, "terms": str(challenge.terms)}
