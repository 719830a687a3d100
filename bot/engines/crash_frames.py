"""Makes a crash name its position, and reads that position back after the restart.

`faulthandler` can only print the names in each thread's stack. So a search runs inside a frame
that is named after its game and position, which costs no write to disk while all goes well.
"""

import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import FunctionType
from typing import TypeVar, cast

T = TypeVar("T")

# The time is optional, since version 0.1 did not write it.
_FRAME = re.compile(
    r" in searching game (\S+) at (\S+ [wb] \S+ \S+)(?: since ([\d.]+))?$", re.MULTILINE
)
_ACCUSED = re.compile(r"^Stuck in game (\S+)$", re.MULTILINE)
# Only a fatal error's current thread is at fault. In other dumps it merely wrote the dump.
_FAULTING_THREAD = re.compile(
    r"^Fatal Python error.*?^(Current thread .*?)(?:\n\n|\Z)", re.MULTILINE | re.DOTALL
)
_HELPER_FRAME = re.compile(r'/deepening\.py", line \d+ in iterations$', re.MULTILINE)


@dataclass(frozen=True)
class Suspect:
    game_id: str
    epd: str


def _call(work: Callable[[], T]) -> T:
    return work()


def call_in_named_frame(suspect: Suspect, work: Callable[[], T]) -> T:
    name = f"searching game {suspect.game_id} at {suspect.epd} since {time.monotonic():.3f}"
    return cast(T, FunctionType(_call.__code__.replace(co_name=name), {})(work))


def accusation(stuck_games: Iterable[str]) -> str:
    return "".join(f"Stuck in game {game_id}\n" for game_id in stuck_games)


def suspects_in(dump: str) -> list[Suspect]:
    """Return the search that crashed, or those that the watchdog found stuck."""
    searches = _searches_in(dump)
    if faulting := _FAULTING_THREAD.search(dump):
        # The stack of a search's helper thread does not say which search it helps.
        is_only_search = _HELPER_FRAME.search(faulting[1]) and len(searches) == 1
        return searches if is_only_search else _searches_in(faulting[1])
    # A game goes on without its stuck search, so it may have begun a healthy one since.
    oldest = {search.game_id: search for search in reversed(searches)}
    return [oldest[game_id] for game_id in _ACCUSED.findall(dump) if game_id in oldest]


def _searches_in(stacks: str) -> list[Suspect]:
    """Return the searches in these stacks, oldest first."""
    frames = sorted(_FRAME.findall(stacks), key=lambda frame: float(frame[2] or 0))
    return [Suspect(game_id, epd) for game_id, epd, _ in frames]
