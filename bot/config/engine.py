"""The settings for how the bot plays: the section `engine`."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Literal, cast, get_args

from pydantic import AfterValidator, PlainValidator

import engine
from bot.config.books import PolyglotSettings, TablebaseSettings
from bot.config.engine_options import (
    NOT_FOR_BUILTIN,
    EngineOptions,
    UciOptions,
    XBoardOptions,
)
from bot.config.online import OnlineSettings
from bot.config.section import Remark, Section, setting
from bot.config.values import FoundPath, OneOrMore, one_of

Evaluation = Literal["network", "classical"]


def _not_homemade(protocol: str) -> str:
    if protocol.casefold() == "homemade":
        raise ValueError("lichess-bot's classes do not run here; docs/engines.md shows `python`")
    return protocol


def _rating(value: object) -> int | str | None:
    if value is None:
        return None
    if (text := str(value).strip().casefold()) == "opponent":
        return text
    lowest, highest = engine.RATINGS[0], engine.RATINGS[-1]
    if text not in map(str, engine.RATINGS):
        raise ValueError(f"give a whole number from {lowest} to {highest}, or `opponent`")
    return int(text)


class DrawOrResignSettings(Section):
    """Scores are in centipawns, from the bot's side. A draw is accepted when the bot would offer
    one. In a casual game below full strength, it is also accepted [when a person
    would](human.md#draws-and-resigning), whatever these settings say. While it
    [gives odds](human.md#odds), it neither draws nor resigns.
    """

    resign_enabled: bool = setting(False, "The switch for resigning.")
    resign_score: int = setting(-1000, "Resign at or below this score...")
    resign_moves: int = setting(3, "...after this many of our moves in a row.", ge=1)
    resign_for_egtb_minus_two: bool = setting(True, "Resign when a tablebase shows a certain loss.")
    offer_draw_enabled: bool = setting(False, "The switch for offering and accepting draws.")
    offer_draw_score: int = setting(0, "Draw with the score this near to zero...", ge=0)
    offer_draw_moves: int = setting(5, "...for this many of our moves in a row...", ge=1)
    offer_draw_pieces: int = setting(10, "...and at most this many pieces on the board.", ge=0)
    offer_draw_for_egtb_zero: bool = setting(True, "Draw when a tablebase shows a certain draw.")

    switches = ("resign_enabled", "offer_draw_enabled")


class EngineSettings(Section):
    """The keys from `dir` to `substitute` are for an [external engine](engines.md)."""

    external: bool = setting(
        False, "Play with your own engine. Without this, its keys get one notice."
    )
    dir: FoundPath | None = setting(None, "Its folder. If unset, the config's, and then `PATH`.")
    name: str | None = setting(None, "Its file.")
    protocol: Annotated[str, AfterValidator(_not_homemade), one_of("uci", "xboard", "python")] = (
        setting(
            "uci",
            "`uci`, `xboard`, or `python` for [one function](engines.md#a-bot-in-python).",
        )
    )
    working_dir: FoundPath | None = setting(None, "Where it runs. If unset, where the bot does.")
    interpreter: str | None = setting(None, "A program that runs its file, such as `java`.")
    interpreter_options: Annotated[tuple[str, ...], OneOrMore] = setting(
        (), "That program's arguments before the file, such as `-jar`."
    )
    engine_options: dict[str, str] = setting(
        {}, "Its own arguments: `--key=value` for each, or `--key` for one without a value."
    )
    silence_stderr: bool = setting(False, "Keep its standard error out of the log.")
    substitute: bool = setting(
        True, "[If it fails](engines.md#when-it-fails), the built-in engine plays that move."
    )
    ponder: bool = setting(False, "Think on the opponent's time, on cores that no game needs.")
    level: int = setting(
        engine.FULL_STRENGTH,
        "From 1, a beginner, to 10, full strength. Levels 1 to 8 are [ratings](human.md#levels)."
        " Below 10 there is no pondering, and no move comes from the shipped book, the tablebases"
        " or the online sources.",
        ge=1,
        le=engine.FULL_STRENGTH,
    )
    rating: Annotated[int | Literal["opponent"] | None, PlainValidator(_rating)] = setting(
        None,
        "Play [like a person](human.md) of this rating, from 600 to 2400, in place of `level`."
        " `opponent` follows each person's own rating in casual games, and leaves rated games and"
        " bots to `level`.",
    )
    shipped_book: bool = setting(
        True,
        "Open from Zeitnot's own book, after any other source. An external engine does so only if"
        " this is set.",
    )
    evaluation: Annotated[str, one_of(*get_args(Evaluation))] | None = setting(
        None,
        "What the bot plays by: `network` or `classical`. If unset, the network, unless `weights`"
        " is given without `network`.",
    )
    network: FoundPath | None = setting(
        None, "A network file, in place of the shipped one for its variant."
    )
    weights: FoundPath | None = setting(
        None, "A file that changes the classical evaluation's weights, or `material-only`."
    )
    uci_options: UciOptions = UciOptions()
    xboard_options: XBoardOptions = XBoardOptions()
    polyglot: PolyglotSettings = PolyglotSettings()
    draw_or_resign: DrawOrResignSettings = DrawOrResignSettings()
    online_moves: OnlineSettings = OnlineSettings()
    lichess_bot_tbs: TablebaseSettings = TablebaseSettings()

    old_names: ClassVar[Mapping[str, str]] = {"uci_ponder": "ponder"}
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
        "substitute",
        "working_dir",
        "xboard_options",
    )

    @property
    def options(self) -> EngineOptions:
        is_xboard = self.external and self.protocol == "xboard"
        return self.xboard_options if is_xboard else self.uci_options

    @property
    def uses_shipped_book(self) -> bool:
        return self.shipped_book and (not self.external or "shipped_book" in self.model_fields_set)

    @property
    def level_in_effect(self) -> int:
        return (self._takes_uci_strength and self.uci_options.level) or self.level

    @property
    def rating_in_effect(self) -> int | Literal["opponent"] | None:
        return (self._takes_uci_strength and self.uci_options.rating) or self.rating

    @property
    def weakening(self) -> str | None:
        """The setting, if any, that holds the bot below full strength in rated games too."""
        level, rating = self.level_in_effect, self.rating_in_effect
        if isinstance(rating, int):
            return f"rating {rating}"
        return f"level {level}" if level < engine.FULL_STRENGTH else None

    @property
    def _takes_uci_strength(self) -> bool:
        return not self.external and not self.model_fields_set & {"level", "rating"}

    @property
    def shown(self) -> dict[str, Any]:
        """A default that an external engine does not get is left out, or shown as it is for it."""
        hidden = () if self.external else set(self.external_keys) - self.model_fields_set
        in_effect = {
            "level": self.level_in_effect,
            "rating": self.rating_in_effect,
            "shipped_book": self.uses_shipped_book,
            "uci_options": self.uci_options.given if self.external else self.uci_options,
        }
        return {key: value for key, value in (dict(self) | in_effect).items() if key not in hidden}

    @property
    def plays_by(self) -> Evaluation:
        named = cast(Evaluation | None, self.evaluation)
        return engine.choose_evaluation(named, weights=self.weights, network=self.network)

    def conflicts(self) -> Iterator[Remark]:
        if self.external and not self.name:
            yield "external", "give the engine's file as `name`, and its folder as `dir`"

    def caveats(self) -> Iterator[Remark]:
        yield from self._remarks_on_options()
        if isinstance(self.rating, int) and self.level < engine.FULL_STRENGTH:
            yield "level", "`rating` is a number, so this is not used"
        if self.weights and self.plays_by == "network":
            yield (
                "weights",
                "the bot plays by the network, so this changes only the rows of explanations",
            )
        if self.network and self.plays_by == "classical":
            yield "network", "the bot plays by the classical evaluation, so only Explain uses this"

    def _remarks_on_options(self) -> Iterator[Remark]:
        """Name each option that was meant to weaken an engine or to steer it, and will not."""
        keys = ("xboard_options", "uci_options")
        used, unused = keys if self.options is self.xboard_options else keys[::-1]
        if self.external:
            remarks, why = self.options.unsent(), f"since `protocol: {self.protocol}` takes {used}"
        else:
            remarks, why = self.uci_options.unapplied(self._takes_uci_strength), NOT_FOR_BUILTIN
        yield from ((used, remark) for remark in remarks)
        yield from (
            (unused, f"{name} does not apply {why}") for name in getattr(self, unused).weakening
        )
