"""Adds a game to its PGN file once and whole, however often that is tried or cut short."""

import os
import re
from contextlib import suppress
from pathlib import Path

from bot.model.records import GameRecord

# This much of a file's end is searched for the game. It holds well over a thousand games.
SEARCHED_BYTES = 8 << 20

_OUR_BEGINNINGS = (b'[Event "Rated ', b'[Event "Casual ')
_FINISHED_MOVETEXT = re.compile(rb"\n\r?\n(?s:.*?)(?<!\S)(1-0|0-1|1/2-1/2|\*)(?!\S)")


def path_for(record: GameRecord, folder: Path, grouping: str) -> Path:
    """The files have lichess-bot's names."""
    white, black = record.by_color(record.account, record.opponent)
    name = {
        "game": f"{white} vs {black} - {record.id}",
        "opponent": f"{record.account} games vs. {record.opponent}",
        "all": f"{record.account} games",
    }[grouping]
    return folder / f"{re.sub(r'[^A-Za-z0-9 ._-]', '_', name)[-200:]}.pgn"


def add_game(path: Path, game_id: str, text: str) -> None:
    """Return once the game is on the disk. After an `OSError`, no part of it is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b", buffering=0) as file:
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - SEARCHED_BYTES))
        tail = file.readall()
        whole = _without_a_cut_game(tail)
        if len(whole) < len(tail):
            file.truncate(start + len(whole))
        if f'/{game_id}"]'.encode() in whole:
            return
        newlines = len(whole) - len(whole.rstrip(b"\n"))
        unwritten = b"\n" * (2 - newlines if whole else 0) + text.encode()
        try:
            while unwritten:
                unwritten = unwritten[file.write(unwritten) :]
            os.fsync(file.fileno())
        except OSError:
            with suppress(OSError):
                file.truncate(start + len(whole))
                if not whole:
                    path.unlink()
            raise


def _without_a_cut_game(tail: bytes) -> bytes:
    """Drop a game of ours that a kill cut short. Anything else is the user's, and stays."""
    begins_at = tail.rfind(b"\n\n[") + 2 if b"\n\n[" in tail else 0
    last = tail[begins_at:]
    is_ours = any(last.startswith(ours) or ours.startswith(last) for ours in _OUR_BEGINNINGS)
    return tail[:begins_at] if is_ours and not _FINISHED_MOVETEXT.search(last) else tail
