"""The settings for how the bot plays: the section `engine`."""

import os
from collections.abc import Iterator, Mapping
from typing import Annotated, ClassVar, Literal, cast, get_args

from pydantic import AfterValidator, BeforeValidator, PlainValidator

import engine
from bot.config.online import OnlineSettings, TablebaseQuality
from bot.config.section import Remark, Section, setting
from bot.config.values import Bound, FoundPath, Paths, one_of

BOOK_VARIANTS = ("standard", "chess960")

Evaluation = Literal["network", "classical"]
Folders = Annotated[
    Paths, BeforeValidator(lambda text: text.split(os.pathsep) if isinstance(text, str) else text)
]


def _book_variant(name: str) -> str:
    """lichess-bot also reads python-chess's names here. Books of other variants are not opened."""
    return {"chess": "standard"}.get(name.casefold(), name.casefold())


def _rating(value: object) -> int | str | None:
    if value is None:
        return None
    if (text := str(value).strip().casefold()) == "opponent":
        return text
    lowest, highest = engine.RATINGS[0], engine.RATINGS[-1]
    if text not in map(str, engine.RATINGS):
        raise ValueError(f"give a whole number from {lowest} to {highest}, or `opponent`")
    return int(text)


class UciOptions(Section):
    """Any other option is one of an external engine. `Hash` and `Threads` are scaled down, with a
    warning, if all games together would need more than half the memory or more than the cores.
    """

    hash: int = setting(32, "Megabytes of hash table for each game.", ge=1)
    threads: int = setting(1, "Search threads for each game.", ge=1)
    syzygypath: Folders = setting((), "Folders of Syzygy tablebases, separated by colons.")

    external_keys = ("*",)


class PolyglotSettings(Section):
    """Your own opening books. They come first, in their order."""

    enabled: bool = setting(False, "The switch.")
    book: dict[Annotated[str, AfterValidator(_book_variant)], Paths] = setting(
        {}, "A path or a list for each variant. From Position uses those of `standard`."
    )
    selection: Annotated[str, one_of("weighted_random", "uniform_random", "best_move")] = setting(
        "weighted_random", "`weighted_random`, `uniform_random` or `best_move`."
    )
    min_weight: Bound = setting(1, "Ignore lighter moves. `weighted_random` has no minimum.")
    normalization: Annotated[str, one_of("none", "sum", "max")] = setting(
        "none", "`sum` or `max` first scales the weights, so that it is 100."
    )
    max_depth: int = setting(8, "Use the books for this many full moves.", ge=0)

    switches = ("enabled",)

    def caveats(self) -> Iterator[Remark]:
        for variant in self.book.keys() - BOOK_VARIANTS:
            yield "book", f"books are read for standard and chess960, and not for {variant}"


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


class SyzygySettings(Section):
    """Local Syzygy tablebases. A missing or damaged file is a warning."""

    enabled: bool = setting(False, "The switch for `paths`. `SyzygyPath` needs none.")
    paths: Paths = setting((), "Folders of tablebases.")
    max_pieces: int = setting(7, "Probe with at most this many pieces on the board.", ge=0)
    move_quality: TablebaseQuality = setting(
        "best", "`best` wins by the quickest way. `suggest` searches among all safe moves."
    )

    switches = ("enabled",)


class GaviotaSettings(Section):
    """Zeitnot does not read Gaviota tablebases. The keys are read so that your file loads."""

    enabled: bool = setting(False, "Not used.")
    paths: Paths = setting((), "Not used.")
    max_pieces: int = setting(5, "Not used.")
    min_dtm_to_consider_as_wdl_1: int = setting(120, "Not used.")
    move_quality: TablebaseQuality = setting("best", "Not used.")

    switches = ("enabled",)

    def caveats(self) -> Iterator[Remark]:
        yield "enabled", "Zeitnot does not read Gaviota tablebases; use Syzygy"


class TablebaseSettings(Section):
    syzygy: SyzygySettings = SyzygySettings()
    gaviota: GaviotaSettings = GaviotaSettings()


class EngineSettings(Section):
    """The built-in engine. Keys for an external one, such as `dir` and `name`, get one notice."""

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
    shipped_book: bool = setting(True, "Open from Zeitnot's own book, after any other source.")
    evaluation: Annotated[str, one_of(*get_args(Evaluation))] | None = setting(
        None,
        "What the bot plays by: `network` or `classical`. If unset, the network, unless `weights`"
        " is given without `network`.",
    )
    network: FoundPath | None = setting(None, "A network file, in place of the shipped one.")
    weights: FoundPath | None = setting(
        None, "A file that changes the classical evaluation's weights, or `material-only`."
    )
    uci_options: UciOptions = UciOptions()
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
        "working_dir",
        "xboard_options",
    )

    @property
    def weakening(self) -> str | None:
        """The setting, if any, that holds the bot below full strength in rated games too."""
        if isinstance(self.rating, int):
            return f"rating {self.rating}"
        return f"level {self.level}" if self.level < engine.FULL_STRENGTH else None

    @property
    def plays_by(self) -> Evaluation:
        named = cast(Evaluation | None, self.evaluation)
        return engine.choose_evaluation(named, weights=self.weights, network=self.network)

    def caveats(self) -> Iterator[Remark]:
        if isinstance(self.rating, int) and self.level < engine.FULL_STRENGTH:
            yield "level", "`rating` is a number, so this is not used"
        if self.weights and self.plays_by == "network":
            yield (
                "weights",
                "the bot plays by the network, so this changes only the rows of explanations",
            )
        if self.network and self.plays_by == "classical":
            yield "network", "the bot plays by the classical evaluation, so only Explain uses this"
