"""The settings for the operator's own opening books and tablebases."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator

from bot.config.online import TablebaseQuality
from bot.config.section import Remark, Section, setting
from bot.config.values import Bound, Paths, one_of
from bot.lichess.variants import VARIANTS

BOOK_VARIANTS = tuple(key for key, variant in VARIANTS.items() if variant.played_as == key)


def _book_variant(name: str) -> str:
    """lichess-bot also reads python-chess's names here."""
    aliases = {"chess": "standard", "giveaway": "antichess", "3check": "threeCheck"}
    keys = {key.casefold(): key for key in BOOK_VARIANTS}
    return (keys | aliases).get(name.casefold(), name.casefold())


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
            yield "book", f"no book is read for {variant}; use {', '.join(BOOK_VARIANTS)}"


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
