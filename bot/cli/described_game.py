"""Reads the words with which `zeitnot check --game` describes a game."""

import re
from typing import Any

from bot.common.errors import SetupError
from bot.config import Pairing
from bot.config.values import read_time_control, speed_of_time_control
from bot.lichess.events import Challenge, Player, TimeControl
from bot.lichess.limits import read_clock, user_id
from bot.lichess.variants import VARIANTS

USUAL_DAYS = 3
# A speed stands for one of its clocks, since a rule or a filter may ask for the exact one.
USUAL_CLOCKS = {
    "ultraBullet": "0.25+0",
    "bullet": "1+0",
    "blitz": "5+0",
    "rapid": "10+0",
    "classical": "30+0",
    "correspondence": f"{USUAL_DAYS} days",
}

_WORDS: dict[str, dict[str, Any]] = {
    **{kind: {"opponent": kind} for kind in ("human", "bot")},
    **{mode: {"mode": mode} for mode in ("casual", "rated")},
    **{color: {"color": color} for color in ("white", "black")},
    **{key.casefold(): {"variant": key} for key in VARIANTS},
    **{speed.casefold(): {"speed": speed, "clock": clock} for speed, clock in USUAL_CLOCKS.items()},
    "arena": {"arena": True},
}


def read_description(text: str) -> Pairing:
    game = Pairing(clock=USUAL_CLOCKS["blitz"])
    words = re.findall(r"\S*[^\s,]", re.sub(r",(?!\d)", " ", text))
    # An exact clock comes last, so that it wins over a speed.
    for word in sorted(words, key=lambda word: "+" in word):
        game = game._replace(**_meaning(word))
    return game


def _meaning(word: str) -> dict[str, Any]:
    if meaning := _WORDS.get(word.casefold()):
        return meaning
    if word.startswith("@"):
        return {"name": user_id(word)}
    if re.fullmatch(r"[0-9]{1,4}", word):
        return {"rating": int(word)}
    if "+" not in word:
        raise SetupError(
            f"--game: {word!r} is not human, bot, casual, rated, white, black, arena, a variant,"
            " a speed, a clock such as 3+2, a rating, or a name such as @ann"
        )
    try:
        clock = read_time_control(word)
    except ValueError as error:
        raise SetupError(f"--game: {error}") from None
    return {"speed": speed_of_time_control(clock), "clock": clock}


def describe(game: Pairing) -> str:
    who = " ".join(filter(None, [f"a {game.opponent}", game.name and f"called {game.name}"]))
    rating = "with no rating" if game.rating is None else f"rated {game.rating}"
    terms = f"{game.mode} {game.variant} at {game.clock} ({game.speed})"
    return f"{terms}{' in an arena' * game.arena}, as {game.color}, against {who} {rating}"


def challenge_for(game: Pairing) -> Challenge:
    if game.clock and "+" in game.clock:
        initial_s, increment_s = read_clock(game.clock)
        clock = TimeControl.model_construct(limit_s=initial_s, increment_s=increment_s)
    else:
        clock = TimeControl.model_construct(days_per_turn=USUAL_DAYS)
    title = "BOT" if game.opponent == "bot" else ""
    return Challenge.model_construct(
        id="",
        challenger=Player(id=game.name or "", title=title, rating=game.rating),
        variant=game.variant,
        rated=game.mode == "rated",
        speed=game.speed,
        time_control=clock,
    )
