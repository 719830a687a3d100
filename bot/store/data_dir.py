"""Each account's folder: where it is, who holds it, and how a command finds it."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

import platformdirs

from bot.common.errors import SetupError

# This is a link to the config that the account was last run with.
_CONFIG_LINK = "config"


def data_folder() -> Path:
    return platformdirs.user_data_path("zeitnot")


def play_root() -> Path:
    """`zeitnot play` has a data folder of its own, so that no command takes it for a bot."""
    return data_folder() / "play"


def host_folder(root: Path, url: str) -> Path:
    return root / quote(urlsplit(url).hostname or "", safe="")


def account_folder(root: Path, url: str, account_id: str) -> Path:
    return host_folder(root, url) / account_id


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Lock the folder, or raise `SetupError` if another daemon has. The lock ends with the process.

    If the disk allows no folder, there is nothing to lock, and the bot plays all the same.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError:
        descriptor = None
    try:
        if descriptor is not None:
            _lock(descriptor, folder)
        yield
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _lock(descriptor: int, folder: Path) -> None:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise SetupError(
            f"a bot is already running for {folder.name}, and two would cut each other off."
            " `zeitnot status` shows it, and `zeitnot drain` ends it."
        ) from None
    except OSError:
        pass  # The file system has no locks.


def note_config(folder: Path, config: Path | None) -> None:
    """Link to the config, so that a command with `--config` finds the folder offline."""
    with suppress(OSError):
        (folder / _CONFIG_LINK).unlink(missing_ok=True)
        if config:
            (folder / _CONFIG_LINK).symlink_to(config.absolute())


def matching_folders(account: str | None, config: Path | None) -> list[Path]:
    """`account` is a name, or HOST/NAME."""
    folders = [
        f for f in sorted(data_folder().glob("*/*")) if f.is_dir() and f.parent != play_root()
    ]
    if account:
        folders = [f for f in folders if account.lower() in (f.name, _label(f))]
    if config:
        folders = [f for f in folders if (f / _CONFIG_LINK).resolve() == config.resolve()]
    return folders


def find_folder(
    account: str | None, config: Path | None, qualifies: Callable[[Path], bool]
) -> Path | None:
    """Raise `SetupError` if several folders match."""
    folders = list(filter(qualifies, matching_folders(account, config)))
    if len(folders) > 1:
        choices = ", ".join(map(_label, folders))
        raise SetupError(f"there are several bots here; choose with --account: {choices}")
    return folders[0] if folders else None


def _label(folder: Path) -> str:
    return f"{folder.parent.name}/{folder.name}"
