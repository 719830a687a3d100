"""The records as the Dashboard shows them. These functions wait for the disk."""

from collections import defaultdict
from dataclasses import asdict, replace
from datetime import date, datetime, time, timedelta

from bot.common.text import clock_text
from bot.lichess.limits import DAY_S
from bot.lichess.variants import VARIANTS, variant_of
from bot.model.pgn import as_pgn
from bot.model.records import GameRecord
from bot.store.archive import Archive, Selection, Totals
from bot.web.dashboard.live import terms_of
from bot.web.page_socket import Json

PAGE_OF_GAMES = 15
RATING_POINTS = 200
MOST_DAYS_SHOWN_SINGLY = 90


def results(archive: Archive, now: float, days: int) -> Json:
    """Sum up the last `days` days, today included, in this machine's time zone."""
    dates = [date.fromtimestamp(now) - timedelta(days=ago) for ago in reversed(range(days))]
    since = datetime.combine(dates[0], time.min).timestamp()
    selection, is_by_day = Selection(since=since), days <= MOST_DAYS_SHOWN_SINGLY
    played = {t.group: t for t in archive.totals(selection, "day" if is_by_day else "month")}
    periods = dict.fromkeys(f"{day:%Y-%m-%d}" if is_by_day else f"{day:%Y-%m}" for day in dates)
    ratings = defaultdict(list)
    for perf, at, rating in archive.ratings(selection, step_s=days * DAY_S / RATING_POINTS):
        ratings[perf].append((at, rating))
    totals = [played.get(period) or Totals(period, 0, 0, 0, 0, 0) for period in periods]
    utc_offset = f"{datetime.fromtimestamp(now).astimezone():%z}"
    return {
        "periods": list(map(asdict, totals)),
        "ratings": ratings,
        "variant_names": {key: variant.name for key, variant in VARIANTS.items()},
        "utc_offset": utc_offset,
    }


def games(archive: Archive, opponent: str, since: float | None) -> Json:
    """Return one page of games, latest first, or all that ended `since` if those are more.

    `older` is the `since` that adds one more page, if there is one.
    """
    name = opponent.strip().lstrip("@")
    selection = Selection(part_of_opponent=name or None)
    totals = [] if since is None else archive.totals(replace(selection, since=since))
    shown = max([PAGE_OF_GAMES, *(total.games for total in totals)])
    found = list(archive.games(selection, most=shown + PAGE_OF_GAMES))[::-1]
    older = found[-1].ended_at if len(found) > shown else None
    return {"games": list(map(_game, found[:shown])), "older": older, "name": name}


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
        "can_explain": variant_of(game.variant).has_usual_rules,
    }
