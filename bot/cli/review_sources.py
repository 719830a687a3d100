"""Gets the PGN that `zeitnot review` is asked for: from a file, the input or the records."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import typer

from bot.common.errors import CommandError, SetupError
from bot.model.pgn import as_pgn
from bot.store import data_dir
from bot.store.archive import Archive, Selection
from bot.store.schema import FILE_NAME
from engine.text_files import at_home, decode_text, read_bytes

MAX_BYTES = 50 << 20
# The address of a player's own view of a game has four characters more.
_GAME_ID = re.compile(r"(?:\w+://[^/]+/)?([A-Za-z0-9]{8})(?:\w{4})?(?:/white|/black)?/?(?:[?#].*)?")


def read_source(source: str, account: str | None, config: Path | None) -> str:
    if source == "-":
        raw = typer.get_binary_stream("stdin").read(MAX_BYTES + 1)
        if len(raw) > MAX_BYTES:
            raise SetupError(f"the input is larger than the limit of {MAX_BYTES:,} bytes")
        return decode_text(raw)
    if (found := _GAME_ID.fullmatch(source.strip())) and not at_home(source).exists():
        return _recorded_game(found[1], account, config)
    return decode_text(read_bytes(Path(source), MAX_BYTES))


def _recorded_game(game_id: str, account: str | None, config: Path | None) -> str:
    """An id names one game, so every bot's records are tried, and then those of `zeitnot play`."""
    folders = data_dir.matching_folders(account, config)
    if not account and not config:
        folders += data_dir.play_root().glob("*/*")
    for folder in folders:
        if not (folder / FILE_NAME).exists():
            continue
        try:
            with closing(Archive(folder)) as archive:
                for game in archive.games(Selection(id=game_id), 1):
                    return as_pgn(game, archive.moves(game.id), f"https://{folder.parent.name}")
        except sqlite3.Error as error:
            raise CommandError(f"cannot read {folder / FILE_NAME}: {error}") from None
    raise SetupError(
        f"there is no file {game_id}, and no record of such a game."
        " To review a game that was not played here, download its PGN."
    )
