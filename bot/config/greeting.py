"""The settings for what the bot says at the start and the end of a game."""

import re
from collections.abc import Iterator

from bot.config.section import Remark, Section, setting
from bot.lichess.limits import LONGEST_NAME, MAX_CHAT_CHARACTERS, SHORTEST_NAME

_LINK = re.compile(r"https?://|\w\.(com|org|edu)\b")
# These are the shortest and the longest words that `fill_in` may be given.
_SHORTEST = "n" * SHORTEST_NAME, "n" * SHORTEST_NAME, "600"
_LONGEST = "n" * LONGEST_NAME, "n" * LONGEST_NAME, "full strength"


def fill_in(template: str, me: str, opponent: str, rating: str) -> str:
    """Expand these three words in braces, once, and drop any other."""
    names = {"me": me, "opponent": opponent, "rating": rating}
    return re.sub(r"\{(\w*)\}", lambda found: names.get(found[1], ""), template).strip()


def _excess(template: str, words: tuple[str, str, str]) -> int:
    return len(fill_in(template, *words)) - MAX_CHAT_CHARACTERS


class GreetingSettings(Section):
    """`{me}` and `{opponent}` expand to the names. `{rating}` expands to the rating that the bot
    plays at, such as `1500`, or to `level 9` or `full strength`. Other words in braces vanish.
    Lichess takes 140 characters, and drops a line with a link.
    """

    hello: str = setting("", "To the opponent, at the start.")
    goodbye: str = setting("", "To the opponent, at the end.")
    hello_spectators: str = setting("", "To the spectators, at the start.")
    goodbye_spectators: str = setting("", "To the spectators, at the end.")
    turning_point: bool = setting(
        False, "After a game with a person, review it and say in a line or two what decided it."
    )

    def _templates(self) -> Iterator[tuple[str, str]]:
        return ((key, value) for key, value in self if isinstance(value, str))

    def conflicts(self) -> Iterator[Remark]:
        for key, template in self._templates():
            if (excess := _excess(template, _SHORTEST)) > 0:
                fitting = template[: -_excess(template, _LONGEST)][:MAX_CHAT_CHARACTERS]
                limit = f"Lichess takes {MAX_CHAT_CHARACTERS} characters, and this has {excess}"
                yield key, f"{limit} too many; this much fits: {fitting.rstrip()!r}"

    def caveats(self) -> Iterator[Remark]:
        for key, template in self._templates():
            if _excess(template, _SHORTEST) <= 0 < _excess(template, _LONGEST):
                yield key, f"with long names it will be cut to {MAX_CHAT_CHARACTERS} characters"
            if _LINK.search(template):
                yield key, "Lichess drops a chat line that holds a link"
