"""Avoids looking like boosting, which an opponent that keeps failing could bring about.

Lichess warns a player who wins three very short rated games against one opponent among seven
decided ones, and reports a fourth.
"""

from collections import Counter
from collections.abc import Reversible
from itertools import islice

from bot.model.records import GameRecord

WATCHED_GAMES = 7
FORGOTTEN_AFTER_S = 3 * 3600


def opponents_to_avoid(latest: Reversible[GameRecord], now: float) -> set[str]:
    """Return the ids of those against whom one more short rated win would bring a warning."""
    decided = (game for game in reversed(latest) if game.rated and game.result in ("win", "loss"))
    watched = list(islice(decided, WATCHED_GAMES - 1))
    if not watched or abs(now - watched[0].ended_at) > FORGOTTEN_AFTER_S:
        return set()
    short_wins = Counter(game.opponent.lower() for game in watched if _is_short_win(game))
    return {opponent for opponent, wins in short_wins.items() if wins >= 2}


def _is_short_win(game: GameRecord) -> bool:
    rating = game.opponent_rating or 0
    most_plies = 20 if rating > 1800 else 12 if rating > 1600 else 8
    return game.result == "win" and not game.arena and game.plies <= most_plies
