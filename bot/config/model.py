"""Every setting, with its type, default and meaning. Names and nesting are lichess-bot's."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, ClassVar, Self

from pydantic import SecretStr

from bot.config.challenge import ChallengeSettings
from bot.config.conditions import Pairing
from bot.config.engine import EngineSettings
from bot.config.greeting import GreetingSettings
from bot.config.matchmaking import MatchmakingSettings
from bot.config.rules import PARTS, Rule
from bot.config.section import Remark, Section, setting
from bot.config.values import FoundPath, Origin, Password, PositiveSeconds, Seconds, Token, one_of


class CorrespondenceSettings(Section):
    """Games by the day, and unlimited ones. They hold no slot."""

    move_time: PositiveSeconds = setting(60, "Seconds to think about a move.")
    checkin_period: PositiveSeconds = setting(
        600,
        "Seconds between checks. A reply is usually noticed within a minute all the same.",
    )
    disconnect_time: Seconds = setting(300, "Seconds to keep the stream open after our move.")
    ponder: bool = setting(False, "Think on the opponent's time, while the stream is open.")

    old_names: ClassVar[Mapping[str, str]] = {"uci_ponder": "ponder"}


class WebSettings(Section):
    """Where the [pages](pages.md), `/healthz` and `/metrics` listen."""

    host: str = setting("127.0.0.1", "The address.")
    port: int | None = setting(
        None, "If unset, 8724 or else a free one. A set one is never changed.", ge=0, le=65535
    )
    secret: Password = setting(
        SecretStr(""), "The pages' password, of 16 characters or more. Needed beyond loopback."
    )


class Config(Section):
    token: Token = setting(SecretStr(""), "Better kept out of this file, as described above.")
    url: Origin = setting("https://lichess.org", "The server: a scheme and a host, with no path.")
    abort_time: Seconds = setting(
        20, "Seconds to wait for an opponent's first move, in a challenge with a clock."
    )
    move_overhead: int = setting(
        1000, "Milliseconds of the clock kept in reserve. Lag is measured apart from it.", ge=0
    )
    rate_limiting_delay: int = setting(
        0, "Least milliseconds between two of our moves, while the clock can spare them.", ge=0
    )
    fake_think_time: bool = setting(False, "Wait before a quick move, less as the game goes on.")
    max_takebacks_accepted: int = setting(
        0, "In each game. Also allow takebacks in the bot's preferences on Lichess.", ge=0
    )
    quit_after_all_games_finish: bool = setting(False, "Not used: games are always finished.")
    pgn_directory: FoundPath | None = setting(None, "A folder for each finished game's PGN.")
    pgn_file_grouping: Annotated[str, one_of("game", "opponent", "all")] = setting(
        "game", "One file for each `game`, for each `opponent`, or for `all`."
    )
    challenge: ChallengeSettings = ChallengeSettings()
    matchmaking: MatchmakingSettings = MatchmakingSettings()
    correspondence: CorrespondenceSettings = CorrespondenceSettings()
    greeting: GreetingSettings = GreetingSettings()
    engine: EngineSettings = EngineSettings()
    web: WebSettings = WebSettings()
    rules: tuple[Rule, ...] = setting(
        (), "Up to 100 [rules](rules.md), for settings that differ by game."
    )

    read_later = ("rules",)

    @property
    def runs_external_engine(self) -> bool:
        return self.engine.external or any(rule.engine.get("external") for rule in self.rules)

    def every_listed(self, key: str) -> list[str]:
        """Return each entry that this list of `challenge` has, in the section or in any rule."""
        lists = [getattr(self.challenge, key), *(rule.challenge.get(key) for rule in self.rules)]
        return list(dict.fromkeys(entry for each in lists for entry in each or ()))

    def rules_for(self, game: Pairing) -> tuple[int, ...]:
        """Return the indexes of the rules that apply, in order."""
        return tuple(index for index, rule in enumerate(self.rules) if rule.when.hold_for(game))

    def changing(self, part: str, indexes: Iterable[int]) -> tuple[int, ...]:
        return tuple(index for index in indexes if getattr(self.rules[index], part))

    def with_rules(self, indexes: Iterable[int]) -> Self:
        sections = {part: getattr(self, part) for part in PARTS}
        for rule in (self.rules[index] for index in indexes):
            sections = {part: sections[part].changed(getattr(rule, part)) for part in PARTS}
        return self.model_copy(update=sections)

    def rule_label(self, index: int) -> str:
        name = self.rules[index].name
        return f"rule {index + 1} ({name})" if name else f"rule {index + 1}"

    def caveats(self) -> Iterator[Remark]:
        if self.matchmaking.allow_matchmaking and not self.challenge.bot_slots:
            yield "matchmaking", "games_reserved_for_humans keeps every slot, so this finds no game"
