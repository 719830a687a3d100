"""Makes a crash name its position, and reads that position back after the restart.

`faulthandler` can only print the names in each thread's stack. So a search runs inside a frame
that is named after its game and position, which costs no write to disk while all goes well.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType
from typing import TypeVar, cast

T = TypeVar("T")

_FRAME = re.compile(r" in searching game (\S+) at (\S+ [wb] \S+ \S+)$", re.MULTILINE)
_FAULTING_THREAD = re.compile(r"^Current thread .*?(?:\n\n|\Z)", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Suspect:
    game_id: str
    epd: str


def _call(work: Callable[[], T]) -> T:
    return work()


def call_in_named_frame(suspect: Suspect, work: Callable[[], T]) -> T:
    name = f"searching game {suspect.game_id} at {suspect.epd}"
    return cast(T, FunctionType(_call.__code__.replace(co_name=name), {})(work))


def suspects_in(dump: str) -> list[Suspect]:
    """The search of the thread that faulted, or else every search that was running."""
    faulting = "".join(_FAULTING_THREAD.findall(dump))
    return [Suspect(*found) for found in _FRAME.findall(faulting) or _FRAME.findall(dump)]
