"""A snapshot as the Dashboard shows it. Scores are from the bot's side."""

from dataclasses import asdict

import chess

from bot.events import Challenge, Player
from bot.policy.duties import OPENING_PLIES
from bot.policy.health import ailments
from bot.records import clock_text
from bot.snapshot import Decline, GameView, Snapshot
from bot.web.positions import score_of
from bot.web.visit import Json

SHOWN_DECLINES = 10

_FRACTIONS = {"0.25": "¼", "0.5": "½", "0.75": "¾"}


def live_view(snapshot: Snapshot, site: str) -> Json:
    return {
        "stage": "running",
        "at": snapshot.at,
        "account": snapshot.account.username,
        "site": site,
        "mode": snapshot.mode,
        "connected": snapshot.connected,
        "ailments": ailments(snapshot),
        "lag_ms": snapshot.lag_ms,
        "slots": snapshot.slots,
        "slots_taken": snapshot.slots_taken,
        "correspondence_waiting": snapshot.correspondence_waiting,
        "games": [_game(game) for game in (*snapshot.just_ended, *snapshot.games)],
        "queue": [_challenge(challenge) for challenge in snapshot.queue],
        "declines": [_decline(decline) for decline in snapshot.declines[::-1][:SHOWN_DECLINES]],
        "invitations": [
            {
                "player": {"name": sent.opponent},
                "terms": terms_of(sent.terms.clock, sent.terms.rated, sent.terms.variant),
            }
            for sent in snapshot.invitations
        ],
        "arena": snapshot.arena,
        "next_matchmaking_at": snapshot.next_matchmaking_at,
        "bot_games": asdict(snapshot.bot_games),
        "challenge_points": asdict(snapshot.challenge_points),
    }


def terms_of(clock: str, is_rated: bool, variant: str) -> str:
    names = {"standard": "", "chess960": "Chess960", "fromPosition": "From Position"}
    minutes, *increment = clock.partition("+")
    clock = "".join([_FRACTIONS.get(minutes, minutes), *increment])
    parts = (clock, "Rated" if is_rated else "Casual", names.get(variant, variant))
    return " · ".join(filter(None, parts))


def _player(player: Player) -> Json:
    return {"name": player.label, "title": player.title, "rating": player.rating}


def _game(game: GameView) -> Json:
    setup, search = game.setup, game.search
    initial_s = None if setup.initial_ms is None else setup.initial_ms / 1000
    clock = clock_text(initial_s, setup.state.white_increment_ms / 1000, setup.days_per_turn)
    is_timed = initial_s is not None or bool(setup.days_per_turn)
    return {
        "id": game.id,
        "color": chess.COLOR_NAMES[game.color],
        "bot": _player(setup.white if game.color == chess.WHITE else setup.black),
        "opponent": _player(game.opponent),
        "terms": terms_of(clock, setup.rated, setup.variant),
        "step": {"fen": game.fen, "uci": game.last_move and game.last_move.uci()},
        "our_ms": game.our_ms if is_timed else None,
        "their_ms": game.their_ms if is_timed else None,
        "clock_runs": game.ply >= OPENING_PLIES and not game.ending,
        "score": search and score_of(search.lines[0], is_ours=True),
        "depth": search and search.depth,
        "connected": game.connected,
        "ending": game.ending and asdict(game.ending),
    }


def _challenge(challenge: Challenge) -> Json:
    control = challenge.time_control
    clock = clock_text(control.limit_s, control.increment_s, control.days_per_turn)
    terms = terms_of(clock, challenge.rated, challenge.variant)
    return {"player": _player(challenge.challenger), "terms": terms}


def _decline(decline: Decline) -> Json:
    why = {"at": decline.at, "reason": decline.reason, "cause": decline.cause}
    return _challenge(decline.challenge) | why
