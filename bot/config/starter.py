"""The short config that `zeitnot init` writes. config.yml is the one for strength."""

from typing import Literal

Purpose = Literal["people", "strength"]

_TEMPLATE = """\
# Zeitnot's settings. Every key is optional, and docs/config.md lists them all.
# The names are lichess-bot's. Keep the token out of this file: `zeitnot init` saves it beside it.

url: {url}
abort_time: 30 # seconds to wait for an opponent's first move

challenge:
  concurrency: 2 # games at once
  variants: [standard, chess960, fromPosition, antichess, atomic, crazyhouse, horde,
    kingOfTheHill, racingKings, threeCheck]
  time_controls: [bullet, blitz, rapid, classical] # and correspondence, if you like
  modes: {modes}
  accept_bot: true
  max_base: 1800 # seconds
  max_increment: 20

matchmaking:
  allow_matchmaking: false # true challenges other bots when idle
  challenge_timeout: 10 # idle minutes

{engine}

greeting:
  hello: "{hello}"
  goodbye: "Thanks for the game."
  turning_point: true # tells a person afterwards what decided the game
"""
_CHOICES: dict[Purpose, dict[str, str]] = {
    "people": {
        "modes": "[casual] # rated games, if you add them, are played at full strength",
        "engine": "engine:\n  rating: opponent # each person's own, or a number from 600 to 2400",
        "hello": "Hello {opponent}! I play at {rating}. In a casual game, !easier and !harder"
        " change that. See also !help.",
    },
    "strength": {
        "modes": "[casual, rated]",
        "engine": "# To meet each person at their own rating in casual games, add this line:\n"
        "# engine: {rating: opponent}",
        "hello": "Hello {opponent}, I am {me}. Have a good game, and type !help to see what I can"
        " tell you.",
    },
}


def starter_config(url: str, purpose: Purpose = "strength") -> str:
    return _TEMPLATE.format(url=url, **_CHOICES[purpose])
