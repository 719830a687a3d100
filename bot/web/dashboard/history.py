"""The records as the Dashboard shows them. These functions wait for the disk."""

from collections import defaultdict
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

from bot.lichess import DAY_S
from bot.records import GameRecord, clock_text
from bot.store.archive import Archive, Selection, Tally
from bot.store.pgn import as_pgn
from bot.web.dashboard.live import terms_of
from bot.web.visit import Json

PAGE_OF_GAMES = 15
RATING_POINTS = 200
MOST_DAYS_SHOWN_SINGLY = 90


def latest_game(archive: Archive) -> Json:
    return {"id": next((game.id for game in archive.games(Selection(), most=1)), None)}


def results(archive: Archive, now: float, days: int) -> Json:
    """Of so many days in UTC, today included."""
    since = (now // DAY_S - days + 1) * DAY_S
    selection, is_by_day = Selection(since=since), days <= MOST_DAYS_SHOWN_SINGLY
    played = {t.group: t for t in archive.tallies(selection, "day" if is_by_day else "month")}
    dates = (datetime.fromtimestamp(since, UTC) + timedelta(days=day) for day in range(days))
    periods = dict.fromkeys(f"{date:%Y-%m-%d}" if is_by_day else f"{date:%Y-%m}" for date in dates)
    ratings = defaultdict(list)
    for perf, at, rating in archive.ratings(selection, step_s=days * DAY_S / RATING_POINTS):
        ratings[perf].append((at, rating))
    tallies = [played.get(period) or Tally(period, 0, 0, 0, 0, 0) for period in periods]
    return {"tallies": [asdict(tally) for tally in tallies], "ratings": ratings}


def games(archive: Archive, opponent: str, before: float | None) -> Json:
    """The latest first."""
    selection = Selection(opponent=opponent.strip().lstrip("@") or None, before=before)
    found = list(archive.games(selection, most=PAGE_OF_GAMES + 1))[::-1]
    return {"games": list(map(_game, found[:PAGE_OF_GAMES])), "more": len(found) > PAGE_OF_GAMES}


def pgn_of(archive: Archive, game_id: str, site: str) -> str | None:
    record = next(archive.games(Selection(id=game_id)), None)
    return as_pgn(record, archive.moves(game_id), site) if record else None


def _game(game: GameRecord) -> Json:
    clock = clock_text(game.initial_s, game.increment_s, game.days)
    return {
        "id": game.id,
        "at": game.ended_at,
        "color": game.color,
        "player": {
            "name": game.opponent,
            "title": game.opponent_title,
            "rating": game.opponent_rating,
        },
        "terms": terms_of(clock, game.rated, game.variant),
        "result": game.result,
        "status": game.status,
        "rating_change": game.rating_change,
        "plies": game.plies,
    }
