"""The settings for the challenges that the bot sends by itself."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Annotated, ClassVar

from bot.config.section import Remark, Section, setting
from bot.config.values import Bound, OneOrMore, Seconds, Urls, Users, offered, one_of
from bot.lichess.limits import (
    DAYS_PER_MOVE,
    INCREMENTS_S,
    INITIAL_TIMES_S,
    can_be_rated,
    speed_of,
)
from bot.lichess.variants import VARIANTS

# From Position needs a position, which matchmaking does not have.
MATCH_VARIANTS = tuple(key for key in VARIANTS if key != "fromPosition")

InitialTimes = Annotated[tuple[Annotated[int, offered(INITIAL_TIMES_S, "s")], ...], OneOrMore]
Increments = Annotated[tuple[Annotated[int, offered(INCREMENTS_S, "s")], ...], OneOrMore]
Days = Annotated[tuple[Annotated[int, offered(DAYS_PER_MOVE, "days")], ...], OneOrMore]


class MatchTerms(Section):
    challenge_variant: Annotated[str, one_of("random", *VARIANTS)] = setting(
        "random", "A variant, or `random` among `challenge.variants`."
    )
    challenge_initial_time: InitialTimes = setting(
        (), "Seconds, or a list to draw from. Unless this or days are set, 60 or 180."
    )
    challenge_increment: Increments = setting((1, 2), "Seconds, or a list to draw from.")
    challenge_days: Days = setting((), "Days a move, or a list. With a clock too, half of each.")
    challenge_mode: Annotated[str, one_of("random", "casual", "rated")] = setting(
        "random", "`random`, `casual` or `rated`."
    )
    opponent_min_rating: Bound = setting(600, "The opponent's least rating at the game's speed.")
    opponent_max_rating: Bound = setting(4000, "The opponent's highest rating.")
    opponent_rating_difference: Bound | None = setting(
        None, "A window around our own rating, which replaces those two."
    )
    rating_preference: Annotated[str, one_of("none", "high", "low")] = setting(
        "none", "`high` or `low` weights the draw towards stronger or weaker bots."
    )
    challenge_filter: Annotated[str, one_of("none", "coarse", "fine")] = setting(
        "none",
        "After a decline: `none` asks again, though others first; `coarse` avoids that bot;"
        " `fine` avoids that kind of game with it.",
    )
    block_list: Users = setting((), "Bots not to challenge. An override adds to the list.")

    old_names: ClassVar[Mapping[str, str]] = {"delay_after_decline": "challenge_filter"}
    mistaken_keys: ClassVar[Mapping[str, str | None]] = {
        **{
            f"{end}{name}": "challenge_initial_time"
            for end in ("", "min_", "max_")
            for name in ("base", "time", "initial_time")
        },
        **dict.fromkeys(("increment", "min_increment", "max_increment"), "challenge_increment"),
        **dict.fromkeys(("days", "min_days", "max_days"), "challenge_days"),
        **dict.fromkeys(("mode", "modes", "rated"), "challenge_mode"),
        **dict.fromkeys(("variant", "variants"), "challenge_variant"),
        "allow_list": None,
        "enabled": "allow_matchmaking",
        "max_rating": "opponent_max_rating",
        "min_rating": "opponent_min_rating",
        "rating_difference": "opponent_rating_difference",
        "time_controls": "challenge_initial_time",
    }

    @property
    def clocks(self) -> list[tuple[int, int]]:
        """Combine each initial time with each increment, leaving out what bots may not play."""
        return [clock for clock in self._all_clocks if speed_of(*clock) != "ultraBullet"]

    @property
    def _all_clocks(self) -> list[tuple[int, int]]:
        initial_times = self.challenge_initial_time or (() if self.challenge_days else (60, 180))
        return list(product(initial_times, self.challenge_increment or (0,)))

    def conflicts(self) -> Iterator[Remark]:
        if self.opponent_rating_difference is None:
            yield from self._swapped("opponent_min_rating", "opponent_max_rating")
        if self._all_clocks and not self.clocks:
            fix = "use 30, or an increment of 1"
            yield "challenge_initial_time", f"Lichess does not let bots play ultraBullet; {fix}"

    def caveats(self) -> Iterator[Remark]:
        if self.challenge_variant not in ("random", *MATCH_VARIANTS):
            yield "challenge_variant", f"Zeitnot will not offer {self.challenge_variant}"
        if self.clocks and self.clocks != self._all_clocks:
            yield "challenge_initial_time", "ultraBullet clocks are left out: bots may not play it"
        paces = [*self.clocks, *((None, 0) for _ in self.challenge_days)]
        is_unratable = not all(can_be_rated(self.challenge_variant, *pace) for pace in paces)
        if self.challenge_mode == "rated" and self.challenge_variant != "random" and is_unratable:
            yield (
                "challenge_mode",
                f"Lichess rates no {self.challenge_variant} by the day or at 0+1; it is left out",
            )


class MatchmakingSettings(MatchTerms):
    """Challenging online bots when idle, within Lichess's daily limits."""

    allow_matchmaking: bool = setting(False, "The switch.")
    allow_during_games: bool = setting(False, "Also while games run, if a slot is free.")
    challenge_timeout: Seconds = setting(30, "Idle minutes before a challenge. At least 1.")
    online_block_list: Urls = setting((), "URLs of more bots not to challenge, one name a line.")
    include_challenge_block_list: bool = setting(False, "Avoid those that `challenge` blocks too.")
    challenge_decliner_file_name: str | None = setting(
        None, "Not used: declines are always remembered, in the state file."
    )
    overrides: dict[str, MatchTerms] = setting(
        {},
        "Names, each with some of the keys above `allow_matchmaking`. One of them, or the section"
        " itself, is drawn for each challenge. A key left empty there returns to its default.",
    )

    switches = ("allow_matchmaking",)

    @property
    def idle_s(self) -> float:
        return 60 * max(1, self.challenge_timeout)

    def caveats(self) -> Iterator[Remark]:
        yield from super().caveats()
        if self.challenge_timeout < 1:
            yield "challenge_timeout", "the least is 1 minute, which is what will be used"
