"""Finds out whose token this is, and whether that account can be a bot."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import structlog

from bot.client import Client, RequestError
from bot.common.errors import SetupError
from bot.lichess.events import Account
from bot.store.data_dir import account_folder, host_folder

log = structlog.get_logger()

_NOTE = "login.json"
_NOTE_VERSION = 1


async def log_in(
    client: Client, token: str, data_folder: Path, on_failure: Callable[[str], None]
) -> Account:
    """Wait for the network for as long as it takes.

    The last run's games cannot wait out a 429, so each login saves whose token it was.
    """
    digest = hashlib.sha256(f"{client.origin} {token}".encode()).hexdigest()
    known = _noted_account(host_folder(data_folder, client.origin), digest)
    try:
        account = await client.log_in(has_worked_before=known is not None, on_failure=on_failure)
    except RequestError as error:
        if known is None:
            raise not_lichess(client, error) from None
        log.warning("going on as the account of the last login", error=str(error))
        return known
    require_bot(account)
    _note_account(account_folder(data_folder, client.origin, account.id), digest, account)
    return account


def _noted_account(folder: Path, digest: str) -> Account | None:
    for path in folder.glob(f"*/{_NOTE}"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            note = json.loads(path.read_bytes())
            if (note["version"], note["digest"]) == (_NOTE_VERSION, digest):
                return Account.model_validate(note["account"])
    return None


def _note_account(folder: Path, digest: str, account: Account) -> None:
    fields = account.model_dump(include={"id", "username", "title"})
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        note = {"version": _NOTE_VERSION, "digest": digest, "account": fields}
        (folder / _NOTE).write_text(json.dumps(note))


def not_lichess(client: Client, error: RequestError) -> SetupError:
    return SetupError(f"{client.origin} does not answer as Lichess does ({error}). Check `url`.")


def require_bot(account: Account) -> None:
    if not account.is_bot:
        raise SetupError(
            f"{account.username} is not a bot account. If it has never played a game,"
            " `zeitnot init` can upgrade it."
        )
