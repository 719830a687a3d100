"""The settings for moves from Lichess's online sources."""

import math
from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator

from bot.config.section import Remark, Section, setting
from bot.config.values import Bound, one_of


def _present_name(quality: str) -> str:
    """Older versions of lichess-bot say `good` for any move that keeps the result."""
    return "suggest" if quality.casefold() == "good" else quality


TablebaseQuality = Annotated[str, AfterValidator(_present_name), one_of("best", "suggest")]


class OnlineSource(Section):
    enabled: bool = setting(False, "The switch.")
    min_time: Bound = setting(20, "Ask only with this many seconds on our clock.")
    max_time: Bound = setting(10800, "Ask only in games with at most this initial time.")

    switches = ("enabled",)


class CloudSettings(OnlineSource):
    """Lichess's stored analysis. It comes before the explorer."""

    move_quality: Annotated[str, one_of("best", "good")] = setting(
        "best", "`best` plays the top move, and `good` draws among those near it."
    )
    max_score_difference: Bound = setting(50, "How near, in centipawns.")
    min_depth: int = setting(20, "Ignore shallower analysis.", ge=0)
    min_knodes: int = setting(0, "Ignore analysis of fewer thousand nodes.", ge=0)


class ExplorerSettings(OnlineSource):
    """Lichess's opening explorer."""

    source: Annotated[str, one_of("masters", "lichess", "player")] = setting(
        "masters", "Whose games: `masters`, `lichess` or `player`."
    )
    player_name: str = setting("", "For `player`. By default, the bot itself.")
    sort: Annotated[str, one_of("winrate", "games_played")] = setting(
        "winrate", "Play the move with the best `winrate`, or the most `games_played`."
    )
    min_games: int = setting(10, "Ignore moves with fewer games.", ge=0)


class OnlineTablebaseSettings(OnlineSource):
    """Lichess's tablebase, for positions that the local ones do not cover."""

    source: Annotated[str, one_of("lichess", "chessdb")] = setting(
        "lichess", "Zeitnot has only `lichess`."
    )
    max_pieces: int = setting(7, "Ask with at most this many pieces on the board.", ge=0)
    move_quality: TablebaseQuality = setting(
        "best", "`best` plays the top move. `suggest` searches among those that keep the result."
    )

    def caveats(self) -> Iterator[Remark]:
        if self.source == "chessdb":
            yield "source", "Zeitnot does not use chessdb, so no tablebase is asked; try lichess"


class ChessdbSettings(OnlineSource):
    """Zeitnot does not use chessdb. The keys are read, so that a lichess-bot file loads."""

    move_quality: Annotated[str, one_of("best", "good", "all")] = setting("good", "Not used.")
    min_depth: int = setting(20, "Not used.", ge=0)

    def caveats(self) -> Iterator[Remark]:
        yield "enabled", "Zeitnot does not use chessdb"


class OnlineSettings(Section):
    """One move's look-ups together get `min(clock / 30, 2 s)`. An answer that is late, unreadable
    or illegal counts as a miss, and the engine searches.
    """

    max_out_of_book_moves: int = setting(10, "Stop asking for openings after so many misses.", ge=0)
    max_retries: int = setting(2, "Tries for each look-up, while its time lasts.", ge=0)
    max_depth: Bound = setting(math.inf, "Ask for openings for this many full moves.")
    lichess_cloud_analysis: CloudSettings = CloudSettings()
    lichess_opening_explorer: ExplorerSettings = ExplorerSettings()
    online_egtb: OnlineTablebaseSettings = OnlineTablebaseSettings()
    chessdb_book: ChessdbSettings = ChessdbSettings()

    @property
    def is_on(self) -> bool:
        return any(isinstance(value, OnlineSource) and value.enabled for _, value in self)
