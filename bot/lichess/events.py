"""What Lichess sends, as types. It is validated once here, and trusted from then on."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from bot.common.text import clock_text
from bot.lichess.limits import ID_PATTERN
from bot.lichess.variants import variant_of

Id = Annotated[str, Field(pattern=ID_PATTERN)]
Variant = Annotated[str, Field(validation_alias=AliasPath("variant", "key"))]
Room = Literal["player", "spectator"]
BotCompatible = Annotated[bool, Field(validation_alias=AliasPath("compat", "bot"))]

LIVE_STATUSES = ("created", "started")
STANDARD_START = "startpos"


class Message(BaseModel):
    """Unknown fields are ignored, and a null reads as absent."""

    model_config = ConfigDict(frozen=True, alias_generator=to_camel)

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return data


class Perf(Message):
    rating: int | None = None
    games: int | None = None


class Account(Message):
    id: Id
    username: str = Field(validation_alias=AliasChoices("username", "name"))
    title: str = ""
    perfs: dict[str, Perf] = Field(default_factory=dict)
    games_played: int = Field(default=0, validation_alias=AliasPath("count", "all"))

    @property
    def is_bot(self) -> bool:
        return self.title == "BOT"

    def rating(self, variant: str, speed: str) -> int | None:
        """Return None without a game at that speed or variant: Lichess shows a starting value."""
        perf = self.perfs.get(variant_of(variant).perf(speed))
        return perf.rating if perf and perf.games != 0 else None


class Player(Message):
    """A user, the Lichess AI or an anonymous person. Only a user has an id."""

    id: str = ""
    name: str = Field(default="", validation_alias=AliasChoices("name", "username"))
    title: str = ""
    rating: int | None = None
    ai_level: int | None = Field(default=None, validation_alias=AliasChoices("aiLevel", "ai"))

    @property
    def is_bot(self) -> bool:
        return self.title == "BOT"

    @property
    def is_person(self) -> bool:
        return not self.is_bot and self.ai_level is None

    @property
    def label(self) -> str:
        if self.ai_level is not None:
            return f"AI level {self.ai_level}"
        return self.name or self.id or "Anonymous"


class TimeControl(Message):
    """A clock has `limit_s`, correspondence has `days_per_turn`, and unlimited has neither."""

    limit_s: float | None = Field(default=None, validation_alias="limit")
    increment_s: float = Field(default=0, validation_alias="increment")
    days_per_turn: int | None = None

    def __str__(self) -> str:
        return clock_text(self.limit_s, self.increment_s, self.days_per_turn)


class Challenge(Message):
    id: Id
    challenger: Player = Field(default_factory=Player)
    dest_user: Player = Field(default_factory=Player)
    variant: Variant = "standard"
    rated: bool = False
    speed: str = ""
    time_control: TimeControl = Field(default_factory=TimeControl)
    initial_fen: str = STANDARD_START
    final_color: str | None = None  # the challenger's, even if it was left to chance
    rematch_of: str | None = None
    decline_reason_key: str = "generic"  # in lower case


class GameSummary(Message):
    """A game as the event stream and the list of ongoing games describe it."""

    id: Id = Field(validation_alias=AliasChoices("gameId", "id"))
    color: str = "white"
    opponent: Player = Field(default_factory=Player)  # without a title
    variant: Variant = "standard"
    rated: bool = False
    rating_diff: int | None = None
    tournament_id: str | None = None
    source: str = ""  # "api" if an organiser paired the players
    speed: str = ""
    is_my_turn: bool = False
    seconds_left: float | None = None
    status: str = Field(
        "unknownFinish", validation_alias=AliasChoices(AliasPath("status", "name"), "status")
    )
    winner: str | None = None
    bot_compatible: BotCompatible = True


class ChallengeCreated(Message):
    challenge: Challenge
    bot_compatible: BotCompatible = True


class ChallengeClosed(Message):
    """Either side has cancelled or declined the challenge."""

    challenge: Challenge


class ChallengeDeclined(ChallengeClosed):
    pass


class GameStart(Message):
    game: GameSummary


class GameFinish(Message):
    game: GameSummary


class GameState(Message):
    moves: str
    white_ms: int = Field(validation_alias="wtime")
    black_ms: int = Field(validation_alias="btime")
    white_increment_ms: int = Field(default=0, validation_alias="winc")
    black_increment_ms: int = Field(default=0, validation_alias="binc")
    status: str = "started"
    winner: str | None = None
    white_offers_draw: bool = Field(default=False, validation_alias="wdraw")
    black_offers_draw: bool = Field(default=False, validation_alias="bdraw")
    white_asks_takeback: bool = Field(default=False, validation_alias="wtakeback")
    black_asks_takeback: bool = Field(default=False, validation_alias="btakeback")


class GameFull(Message):
    id: Id
    variant: Variant = "standard"
    speed: str = ""
    rated: bool = False
    white: Player = Field(default_factory=Player)
    black: Player = Field(default_factory=Player)
    initial_fen: str = STANDARD_START
    initial_ms: int | None = Field(default=None, validation_alias=AliasPath("clock", "initial"))
    days_per_turn: int | None = None
    created_at_ms: float | None = Field(default=None, validation_alias="createdAt")
    tournament_id: str | None = None
    state: GameState

    @property
    def created_at(self) -> float | None:
        return None if self.created_at_ms is None else self.created_at_ms / 1000


class ChatLine(Message):
    room: Room
    username: str = ""
    text: str


class OpponentGone(Message):
    gone: bool
    claim_win_in_seconds: float | None = None


@dataclass(frozen=True)
class Damaged:
    """A line that names a known event but cannot be read, so something has been missed."""

    type: str


AccountEvent = ChallengeCreated | ChallengeClosed | GameStart | GameFinish
GameEvent = GameFull | GameState | OpponentGone | ChatLine

ACCOUNT_EVENTS: Mapping[str, type[AccountEvent]] = {
    "challenge": ChallengeCreated,
    "challengeCanceled": ChallengeClosed,
    "challengeDeclined": ChallengeDeclined,
    "gameStart": GameStart,
    "gameFinish": GameFinish,
}
GAME_EVENTS: Mapping[str, type[GameEvent]] = {
    "gameFull": GameFull,
    "gameState": GameState,
    "opponentGone": OpponentGone,
    "chatLine": ChatLine,
}

Event = TypeVar("Event", bound=Message)


def readable(model: type[Event], entries: object) -> Iterator[Event]:
    """Yield the entries that are valid, so that one odd entry does not spoil a list."""
    for entry in entries if isinstance(entries, list) else ():
        with suppress(ValueError):
            yield model.model_validate(entry)


def parse_line(line: bytes, known: Mapping[str, type[Event]]) -> Event | Damaged | None:
    """Return the event on a line, or None for a keep-alive, noise or an unknown event."""
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        return next((Damaged(name) for name in known if f'"{name}"'.encode() in line), None)
    name = str(data.get("type")) if isinstance(data, dict) else ""
    if name not in known:
        return None
    try:
        return known[name].model_validate(data)
    except ValueError:
        return Damaged(name)
