"""A snapshot as the Dashboard shows it. Scores are from the bot's side."""

from dataclasses import asdict

import chess

from bot.analysis.positions import counters_of, score_of
from bot.common.text import clock_text
from bot.lichess.events import Challenge, Player
from bot.lichess.variants import variant_of
from bot.model.snapshot import DeclinedChallenge, GameView, Snapshot
from bot.model.status import as_status
from bot.policy.actions import OPENING_PLIES
from bot.web.page_socket import Json

SHOWN_DECLINES = 10

_FRACTIONS = {"0.25": "¼", "0.5": "½", "0.75": "¾"}


def live_view(snapshot: Snapshot, site: str) -> Json:
    """Return the fields of `zeitnot status`, with more detail about games and challenges."""
    return as_status(snapshot) | {
        "stage": "running",
        "site": site,
        "problems": snapshot.problems,
        "games": [_game(game) for game in (*snapshot.just_ended, *snapshot.games)],
        "queue": [_challenge(challenge) for challenge in snapshot.queue],
        "declines": [_decline(decline) for decline in snapshot.declines[::-1][:SHOWN_DECLINES]],
        "outgoing": [
            {
                "player": {"name": sent.opponent},
                "terms": terms_of(sent.terms.clock, sent.terms.rated, sent.terms.variant),
            }
            for sent in snapshot.outgoing
        ],
    }


def terms_of(clock: str, is_rated: bool, variant: str) -> str:
    name = "" if variant == "standard" else variant_of(variant).name
    minutes, *increment = clock.partition("+")
    clock = "".join([_FRACTIONS.get(minutes, minutes), *increment])
    parts = (clock, "Rated" if is_rated else "Casual", name)
    return " · ".join(filter(None, parts))


def _player(player: Player) -> Json:
    return {"name": player.label, "title": player.title, "rating": player.rating}


def _game(game: GameView) -> Json:
    setup, search = game.setup, game.search
    initial_s = None if setup.initial_ms is None else setup.initial_ms / 1000
    clock = clock_text(initial_s, setup.state.white_increment_ms / 1000, setup.days_per_turn)
    variant = variant_of(setup.variant)
    counters = {} if variant.has_usual_rules else counters_of(variant.board(game.fen))
    is_timed = initial_s is not None or bool(setup.days_per_turn)
    return {
        "id": game.id,
        "color": chess.COLOR_NAMES[game.color],
        "bot": _player(setup.white if game.color == chess.WHITE else setup.black),
        "opponent": _player(game.opponent),
        "terms": terms_of(clock, setup.rated, setup.variant),
        "variant": setup.variant,
        "step": {"fen": game.fen, "uci": game.last_move and game.last_move.uci()} | counters,
        "our_ms": game.our_ms if is_timed else None,
        "their_ms": game.their_ms if is_timed else None,
        "clock_runs": game.ply >= OPENING_PLIES and not game.ending,
        "score": search and score_of(search.lines[0], is_ours=True),
        "depth": search and search.depth,
        "engine": game.engine,
        "rules": game.rules,
        "can_explain": variant.has_usual_rules,
        "connected": game.connected,
        "ending": game.ending and asdict(game.ending),
    }


def _challenge(challenge: Challenge) -> Json:
    terms = terms_of(str(challenge.time_control), challenge.rated, challenge.variant)
    return {"player": _player(challenge.challenger), "terms": terms}


def _decline(decline: DeclinedChallenge) -> Json:
    why = {"at": decline.at, "reason": decline.reason, "cause": decline.cause, "rule": decline.rule}
    return _challenge(decline.challenge) | why
