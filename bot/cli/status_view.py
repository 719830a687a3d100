"""`zeitnot status`, for people."""

from collections.abc import Iterator
from typing import Any

from bot.common.text import duration

SHOWN_LATEST = 5


def status_lines(status: dict[str, Any]) -> Iterator[str]:
    link = "connected" if status["connected"] else "NOT connected"
    yield f"{status['account']} is {status['mode']} and {link}, with {status['lag_ms']} ms for lag."
    for label, texts in _rows(status).items():
        for number, text in enumerate(texts):
            yield f"{'' if number else label:<16}{text}"


def _rows(status: dict[str, Any]) -> dict[str, list[str]]:
    """A daemon of an earlier release lacks some fields, which are therefore read with `get`."""
    now, waiting = status["at"], status["correspondence_waiting"]
    return {
        "Slots": [f"{status['slots_taken']} of {status['slots']} taken"],
        "Games": [_game(game) for game in status["games"]],
        "Correspondence": [f"{waiting} waiting"] if waiting else [],
        "Queue": [_pairing(challenge) for challenge in status["queue"]],
        "Challenging": [_pairing(challenge) for challenge in status["challenging"]],
        "Series": [f"{_pairing(s)}: {s['started']} of {s['games']}" for s in status["series"]],
        "Arena": [status["arena"]] if status["arena"] else [],
        "Declined": [
            f"{_decline(d)}, {duration(now - d['at'])} ago"
            for d in status["declines"][-SHOWN_LATEST:]
        ],
        "Blocked": [", ".join(status["blocked"])] if status.get("blocked") else [],
        "Engine failed": [
            _failure(one, now) for one in status.get("engine_failures", [])[-SHOWN_LATEST:]
        ],
        "Matchmaking": [_matchmaking(status["next_matchmaking_at"], status["mode"], now)],
        "Bot games": [_quota(status["bot_games"], "", now)],
        "Challenges": [_quota(status["challenge_points"], " points", now)],
        "Web": [status["web"]],
    }


def _pairing(entry: dict[str, Any]) -> str:
    return f"{entry['opponent']}, {entry['terms']}"


def _game(game: dict[str, Any]) -> str:
    clocks = f"{_clock(game['our_ms'])} to {_clock(game['their_ms'])}"
    depth = f" at depth {game['depth']}" if game["depth"] else ""
    opinion = f", {game['score']}{depth}" if game["score"] else ""
    means = ", ".join(filter(None, [game.get("engine"), *game.get("rules", ())]))
    pairing = f"{game['id']} as {game['color']} against {game['opponent']}"
    pairing += f" at rating {rating}" if (rating := game.get("played_rating")) else ""
    return f"{pairing}, move {game['ply'] // 2 + 1}, {clocks}{opinion}{means and f'; {means}'}"


def _decline(decline: dict[str, Any]) -> str:
    cause = ", by ".join(filter(None, [decline["cause"], decline.get("rule")]))
    return f"{_pairing(decline)}: {decline['reason']} ({cause})"


def _failure(failure: dict[str, Any], now: float) -> str:
    when = f"{duration(now - failure['at'])} ago in {failure['game']}"
    return f"{when}, {failure['engine']} {failure['cause']}; {failure['outcome']}"


def _clock(milliseconds: int) -> str:
    minutes, seconds = divmod(max(0, milliseconds) // 1000, 60)
    return f"{minutes}:{seconds:02}" if minutes < 200 else duration(60 * minutes)


def _matchmaking(next_at: float | None, mode: str, now: float) -> str:
    if next_at is None:
        return "off"
    if mode != "playing":
        return f"none while {mode}"
    return (
        "when a slot is free" if next_at <= now else f"in {duration(next_at - now)} at the earliest"
    )


def _quota(quota: dict[str, Any], unit: str, now: float) -> str:
    more = f", and more in {duration(quota['renews_at'] - now)}" if quota["renews_at"] else ""
    return f"{quota['left']} of the day's {quota['most']}{unit} left{more}"
