"""The settings for the challenges that others send."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated, ClassVar

from bot.config.section import Remark, Section, setting
from bot.config.values import (
    Bound,
    Mode,
    OneOrMore,
    Seconds,
    TimeControl,
    Urls,
    Users,
    Variant,
    one_of,
    speed_of_time_control,
)
from bot.lichess.limits import SPEEDS
from bot.lichess.variants import USUAL_VARIANTS

Variants = Annotated[tuple[Variant, ...], OneOrMore]
TimeControls = Annotated[tuple[TimeControl, ...], OneOrMore]
Modes = Annotated[tuple[Mode, ...], OneOrMore]

# These keys concern all games together. The others are the filters, which a rule can change.
QUEUE_KEYS = ("concurrency", "games_reserved_for_humans", "sort_by", "preference")


class ChallengeSettings(Section):
    """Which challenges to accept, and in which order. Up to 50 wait, each for ten minutes."""

    concurrency: int = setting(1, "Games with a clock to play at once.", ge=1)
    games_reserved_for_humans: int = setting(0, "How many of those slots bots may not take.", ge=0)
    sort_by: Annotated[str, one_of("best", "first")] = setting(
        "best", "`best` serves the highest rated or titled first, and `first` goes by arrival."
    )
    preference: Annotated[str, one_of("none", "human", "bot")] = setting(
        "none", "`human` or `bot` puts that kind of opponent ahead in the queue."
    )
    variants: Variants = setting(
        USUAL_VARIANTS,
        "Variants to accept. [variants.md](variants.md) has the seven others.",
    )
    time_controls: TimeControls = setting(
        SPEEDS[1:-1], "Speeds to accept, `correspondence` too, and exact clocks such as `3+2`."
    )
    modes: Modes = setting(("casual", "rated"), "Casual games, rated games or both.")
    accept_bot: bool = setting(False, "Accept challenges from bots. True with no file at all.")
    only_bot: bool = setting(False, "Decline challenges from people.")
    min_base: Bound = setting(0, "Least initial time, in seconds.")
    max_base: Bound = setting(math.inf, "Most initial time, in seconds.")
    min_increment: Bound = setting(0, "Least increment, in seconds.")
    max_increment: Bound = setting(180, "Most increment, in seconds.")
    min_days: Bound = setting(1, "Fewest days a move in correspondence.")
    max_days: Bound = setting(math.inf, "Most days a move. `.inf` admits unlimited games.")
    bullet_requires_increment: bool = setting(False, "Decline bots' bullet with no increment.")
    min_rating: Bound = setting(0, "The challenger's least rating at the game's speed.")
    max_rating: Bound = setting(4000, "The challenger's highest rating.")
    rating_difference: Bound | None = setting(None, "The most by which it may differ from ours.")
    max_recent_bot_challenges: int | None = setting(
        None, "Accept at most this many challenges from one bot...", ge=0
    )
    recent_bot_challenge_age: Seconds | None = setting(None, "...within this many seconds.")
    max_simultaneous_games_per_user: int = setting(
        5, "Games and waiting challenges of one user, correspondence included.", ge=1
    )
    block_list: Users = setting((), "Users to decline.")
    online_block_list: Urls = setting((), "URLs of more, one name a line. Fetched every hour.")
    allow_list: Users = setting((), "When not empty, the only users to accept.")
    always_accept: bool = setting(
        False, "Skip every filter from `variants` down. It is meant for a [rule](rules.md)."
    )

    mistaken_keys: ClassVar[Mapping[str, str | None]] = {
        **{
            f"{end}_{name}": f"{end}_base"
            for end in ("min", "max")
            for name in ("time", "initial", "initial_time", "base_time")
        },
        "blacklist": "block_list",
        "bullet_with_increment_only": "bullet_requires_increment",
        "challenge_mode": "modes",
        "challenge_variant": "variants",
        "opponent_max_rating": "max_rating",
        "opponent_min_rating": "min_rating",
        "opponent_rating_difference": "rating_difference",
        "whitelist": "allow_list",
    }

    @property
    def bot_slots(self) -> int:
        return max(0, self.concurrency - self.games_reserved_for_humans)

    def conflicts(self) -> Iterator[Remark]:
        for name in ("base", "increment", "rating"):
            yield from self._swapped(f"min_{name}", f"max_{name}")
        # Many files say `max_days: 0` for no correspondence, and leave `min_days` at 1.
        if "correspondence" in self.time_controls and self.max_days:
            yield from self._swapped("min_days", "max_days")
        if self.only_bot and not self.accept_bot:
            yield "only_bot", "nobody could play; set accept_bot: true as well"

    def caveats(self) -> Iterator[Remark]:
        if "ultraBullet" in map(speed_of_time_control, self.time_controls):
            yield "time_controls", "Lichess does not let bots play ultraBullet"
        if "correspondence" in self.time_controls and not self.max_days:
            yield "max_days", "at 0, every correspondence game will be declined"
        if self.accept_bot and not self.bot_slots:
            yield "games_reserved_for_humans", "this is every slot, so all bots will be declined"
        if (self.max_recent_bot_challenges is None) != (self.recent_bot_challenge_age is None):
            pair = ("max_recent_bot_challenges", "recent_bot_challenge_age")
            given, missing = pair if self.recent_bot_challenge_age is None else pair[::-1]
            yield given, f"this does nothing without {missing}"
