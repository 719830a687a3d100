"""Makes a crash name its position, and reads that position back after the restart.

`faulthandler` can only print the names in each thread's stack. So a search runs inside a frame
that is named after its game and position, which costs no write to disk while all goes well.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import FunctionType
from typing import TypeVar, cast

T = TypeVar("T")

_FRAME = re.compile(r" in searching game (\S+) at (\S+ [wb] \S+ \S+)$", re.MULTILINE)
_ACCUSED = re.compile(r"^Stuck in game (\S+)$", re.MULTILINE)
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


def accusation(stuck_games: Iterable[str]) -> str:
    return "".join(f"Stuck in game {game_id}\n" for game_id in stuck_games)


def suspects_in(dump: str) -> list[Suspect]:
    """The searches that were stuck, or that of the thread that faulted, or else all that ran."""
    faulting = "".join(_FAULTING_THREAD.findall(dump))
    suspects = [Suspect(*found) for found in _FRAME.findall(faulting) or _FRAME.findall(dump)]
    accused = _ACCUSED.findall(dump)
    return [suspect for suspect in suspects if suspect.game_id in accused or not accused]
