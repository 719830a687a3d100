"""Every setting, with its type, default and meaning. Names and nesting are lichess-bot's."""

import math
from collections.abc import Iterator
from typing import Annotated, ClassVar

from pydantic import BaseModel, ConfigDict, Field, SecretStr

from bot.config.values import (
    Bound,
    OneOrMore,
    Origin,
    PositiveSeconds,
    Seconds,
    Token,
    UserId,
    one_of,
)
from bot.events import PLAYABLE_VARIANTS

SPEEDS = ("ultraBullet", "bullet", "blitz", "rapid", "classical", "correspondence")
OTHER_VARIANTS = (
    "antichess",
    "atomic",
    "crazyhouse",
    "horde",
    "kingOfTheHill",
    "racingKings",
    "threeCheck",
)

Variants = Annotated[
    tuple[Annotated[str, one_of(*PLAYABLE_VARIANTS, *OTHER_VARIANTS)], ...], OneOrMore
]
Speeds = Annotated[tuple[Annotated[str, one_of(*SPEEDS)], ...], OneOrMore]
Modes = Annotated[tuple[Annotated[str, one_of("casual", "rated")], ...], OneOrMore]
Users = Annotated[tuple[UserId, ...], OneOrMore]

Remark = tuple[str, str]  # a key, and what is to be said about it


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # Keys that only mean something to an external engine.
    external_keys: ClassVar[tuple[str, ...]] = ()

    def conflicts(self) -> Iterator[Remark]:
        """Values that are valid alone and impossible together."""
        yield from ()

    def unsupported(self) -> Iterator[Remark]:
        """What the section asks for and the bot cannot do."""
        yield from ()


class ChallengeSettings(Section):
    concurrency: int = Field(default=1, ge=1, description="Games with a clock to play at once.")
    variants: Variants = Field(default=PLAYABLE_VARIANTS, description="Variants to accept.")
    time_controls: Speeds = Field(default=SPEEDS[1:-1], description="Speeds to accept.")
    modes: Modes = Field(
        default=("casual", "rated"), description="Casual games, rated games or both."
    )
    accept_bot: bool = Field(default=False, description="Accept challenges from bots.")
    only_bot: bool = Field(default=False, description="Decline challenges from people.")
    min_base: Bound = Field(default=0, description="Least initial time, in seconds.")
    max_base: Bound = Field(default=math.inf, description="Most initial time, in seconds.")
    min_increment: Bound = Field(default=0, description="Least increment, in seconds.")
    max_increment: Bound = Field(default=180, description="Most increment, in seconds.")
    min_days: Bound = Field(default=1, description="Fewest days a move in correspondence.")
    max_days: Bound = Field(
        default=math.inf, description="Most days a move; .inf admits unlimited games."
    )
    block_list: Users = Field(default=(), description="Users to decline.")
    allow_list: Users = Field(default=(), description="When not empty, the only users to accept.")

    def conflicts(self) -> Iterator[Remark]:
        for name in ("base", "increment", "days"):
            least, most = getattr(self, f"min_{name}"), getattr(self, f"max_{name}")
            if least > most:
                yield f"min_{name}", f"{least:g} is above max_{name} ({most:g}); swap them"
        if self.only_bot and not self.accept_bot:
            yield "only_bot", "nobody could play; set accept_bot: true as well"

    def unsupported(self) -> Iterator[Remark]:
        for variant in self.variants:
            if variant not in PLAYABLE_VARIANTS:
                yield "variants", f"Zeitnot does not play {variant}, and will decline it"
        if "ultraBullet" in self.time_controls:
            yield "time_controls", "Lichess does not let bots play ultraBullet"


class CorrespondenceSettings(Section):
    move_time: PositiveSeconds = Field(default=60, description="Seconds to think about a move.")
    checkin_period: PositiveSeconds = Field(
        default=600, description="Seconds between looks at a game."
    )
    disconnect_time: Seconds = Field(default=300, description="Seconds to stay after our move.")


class GreetingSettings(Section):
    hello: str = Field(default="", description="To the opponent, at the start.")
    goodbye: str = Field(default="", description="To the opponent, at the end.")
    hello_spectators: str = Field(default="", description="To the spectators, at the start.")
    goodbye_spectators: str = Field(default="", description="To the spectators, at the end.")


class UciOptions(Section):
    hash: int = Field(default=32, ge=1, description="Megabytes of hash table for each game.")
    threads: int = Field(default=1, ge=1, description="Search threads for each game.")

    external_keys = ("*",)


class EngineSettings(Section):
    uci_options: UciOptions = UciOptions()

    external_keys = (
        "debug",
        "dir",
        "engine_options",
        "homemade_options",
        "interpreter",
        "interpreter_options",
        "name",
        "protocol",
        "silence_stderr",
        "working_dir",
        "xboard_options",
    )


class WebSettings(Section):
    host: str = Field(default="127.0.0.1", description="Where /healthz and /metrics listen.")
    port: int | None = Field(
        default=None, ge=0, le=65535, description="8724, or a free one, if unset."
    )


class Config(Section):
    token: Token = Field(default=SecretStr(""), description="An API token with the scope bot:play.")
    url: Origin = Field(default="https://lichess.org", description="The server.")
    abort_time: Seconds = Field(
        default=20, description="Seconds to wait for an opponent's first move."
    )
    move_overhead: int = Field(
        default=1000, ge=0, description="Milliseconds of the clock kept in reserve."
    )
    challenge: ChallengeSettings = ChallengeSettings()
    correspondence: CorrespondenceSettings = CorrespondenceSettings()
    greeting: GreetingSettings = GreetingSettings()
    engine: EngineSettings = EngineSettings()
    web: WebSettings = WebSettings()


def subsections(section: type[Section]) -> dict[str, type[Section]]:
    kinds = {key: field.annotation for key, field in section.model_fields.items()}
    return {
        key: kind
        for key, kind in kinds.items()
        if isinstance(kind, type) and issubclass(kind, Section)
    }
