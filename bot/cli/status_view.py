"""`zeitnot status`, for people."""

from collections.abc import Iterator
from typing import Any

from bot.common.text import duration

SHOWN_DECLINES = 5


def status_lines(status: dict[str, Any]) -> Iterator[str]:
    link = "connected" if status["connected"] else "NOT connected"
    yield f"{status['account']} is {status['mode']} and {link}, with {status['lag_ms']} ms for lag."
    for label, texts in _rows(status).items():
        for number, text in enumerate(texts):
            yield f"{'' if number else label:<16}{text}"


def _rows(status: dict[str, Any]) -> dict[str, list[str]]:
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
            f"{_pairing(d)}: {d['reason']} ({d['cause']}), {duration(now - d['at'])} ago"
            for d in status["declines"][-SHOWN_DECLINES:]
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
    opinion = f", {game['score']} at depth {game['depth']}" if game["score"] else ""
    pairing = f"{game['id']} as {game['color']} against {game['opponent']}"
    # A daemon of an earlier release does not give this field.
    pairing += f" at rating {rating}" if (rating := game.get("played_rating")) else ""
    return f"{pairing}, move {game['ply'] // 2 + 1}, {clocks}{opinion}"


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
