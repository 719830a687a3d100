"""`zeitnot init`."""

import getpass
import logging
import os
import shlex
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from bot.cli.options import DEFAULT_CONFIG
from bot.client import Client, RejectedError, RequestError, TokenError
from bot.client.errors import TOKEN_PAGE
from bot.common.clock import Clock
from bot.common.errors import CommandError, SetupError
from bot.common.text import printable
from bot.config import Config, LoadedConfig, load_config
from bot.config.loader import (
    TOKEN_FILE_VARIABLE,
    TOKEN_VARIABLE,
    override,
    require_token,
    token_file_of,
)
from bot.config.starter import Purpose, starter_config
from bot.daemon.login import not_lichess
from bot.lichess.events import Account
from bot.process.logs import configure_logs

T = TypeVar("T")

HOW_TO = """\
A bot needs an account of its own, and a token for it.

1. Make a new account at {url}/signup, and play no game on it.
2. Logged in as that account, make a token on this page, where the two scopes are already ticked:
   {url}{page}
"""
UPGRADE_WARNING = """\
{name} is not a bot account yet. Upgrading it CANNOT BE UNDONE: from then on it can only play as
a bot. The upgrade also turns takebacks off in its preferences, so allow them there again if you
set `max_takebacks_accepted`."""
PURPOSES = """\
Is this bot for people or for strength?
  people    It takes casual games, and plays like a person of each opponent's own rating.
  strength  It takes casual and rated games, and plays as well as it can."""
HAS_PLAYED = (
    "{name} has played games, and Lichess upgrades only an account that never has, so that no"
    " rating mixes a person's play with an engine's. Make a new account for the bot."
)


def run_init(path: Path, url: str | None, may_upgrade: bool, purpose: Purpose | None) -> None:
    if purpose and path.exists():
        raise SetupError(f"{path} exists, and is never changed; name a new file with --config")
    config = _settings_so_far(path, url)
    config, is_new = _with_a_token(config, path)
    try:
        account = with_client(config, identify)
    except TokenError as error:
        raise SetupError(f"{error}{'' if is_new else _how_to_replace(path)}") from None
    name = printable(account.username)
    print(f"The token is {name}'s, and has the scope bot:play.")
    if not account.is_bot:
        _require_consent(account, may_upgrade)
    is_asked = not (purpose or path.exists()) and sys.stdin and sys.stdin.isatty()
    purpose = _ask_purpose() if is_asked else purpose
    # This comes before the upgrade, so that an unwritable folder stops what cannot be undone.
    _save(config, path, purpose or "strength", with_token=is_new)
    if not account.is_bot:
        with_client(config, lambda client: _upgrade(client, name))
        print(f"{name} is now a bot account.")
    if is_new and load_config(path, {}).config.token != config.token:
        advice = "which comes before the saved one; remove that line"
        print(f"warning: {path} has another `token`, {advice}", file=sys.stderr)
    option = "" if path == DEFAULT_CONFIG else f" --config {shlex.quote(str(path))}"
    print(f"Start it with `zeitnot run{option}`, and challenge it at {config.url}/@/{name}")


def remark_on(loaded: LoadedConfig) -> None:
    for kind, remarks in (("notice", loaded.notices), ("warning", loaded.warnings)):
        for remark in remarks:
            print(f"{kind}: {remark}", file=sys.stderr)


def _settings_so_far(path: Path, url: str | None) -> Config:
    """A config that exists is never changed."""
    loaded = load_config(path if path.exists() else None, os.environ)
    remark_on(loaded)
    config = override(loaded.config, "url", url, "--url") if url else loaded.config
    if path.exists() and config.url != loaded.config.url:
        raise SetupError(f"{path} is for {loaded.config.url}; name a new file with --config")
    return config


def _with_a_token(config: Config, path: Path) -> tuple[Config, bool]:
    """Return the config with a token, and whether that token is new and must be saved."""
    if os.environ.get(TOKEN_VARIABLE, "").strip():
        return config, True
    known = config.token.get_secret_value()
    saved_at = token_file_of(path)
    is_saved = saved_at.exists() and not os.environ.get(TOKEN_FILE_VARIABLE)
    if known and not (is_saved and known.encode() in saved_at.read_bytes()):
        return config, False
    print(HOW_TO.format(url=config.url, page=TOKEN_PAGE), flush=True)
    keep = ", or nothing to keep the saved one" if known else ""
    if typed := _ask(f"Paste the token{keep} (it is not shown): ", is_secret=True):
        return override(config, "token", typed, "the token"), True
    if not known:
        raise SetupError(f"no token was given. Put it in {TOKEN_VARIABLE} or on standard input.")
    return config, False


def _how_to_replace(path: Path) -> str:
    """Say how to replace a token that was found, since `init` would only find it again."""
    if file := os.environ.get(TOKEN_FILE_VARIABLE, "").strip():
        return f" Then put it in {file}."
    return f" Then take any `token` line out of {path}, and run `zeitnot init` again."


def _ask(prompt: str, is_secret: bool = False) -> str:
    """Prompt for a line. Without a terminal, read the next line of standard input."""
    try:
        if not (sys.stdin and sys.stdin.isatty()):
            return sys.stdin.readline(1000).strip().removeprefix("\ufeff") if sys.stdin else ""
        return (getpass.getpass if is_secret else input)(prompt).strip()
    except (EOFError, UnicodeError):
        return ""


def _ask_purpose() -> Purpose:
    print(PURPOSES, flush=True)
    while True:
        answer = _ask("Type people or strength [strength]: ").lower()
        if "strength".startswith(answer):
            return "strength"
        if "people".startswith(answer):
            return "people"


def _require_consent(account: Account, is_given: bool) -> None:
    name = printable(account.username)
    if account.games_played:
        raise SetupError(HAS_PLAYED.format(name=name))
    print(UPGRADE_WARNING.format(name=name), flush=True)
    if is_given:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        raise SetupError("nothing was changed. To agree to the upgrade, add --upgrade.")
    if _ask(f"Type {name} to upgrade it: ").lower() != account.id:
        raise SetupError("that is not its name, so nothing was changed")


def _save(config: Config, path: Path, purpose: Purpose, with_token: bool) -> None:
    try:
        if path.exists():
            print(f"Kept {path} as it is.")
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(starter_config(config.url, purpose))
            print(f"Wrote {path}.")
        if with_token:
            token_file = token_file_of(path)
            token_file.touch(0o600)
            token_file.chmod(0o600)
            token_file.write_text(config.token.get_secret_value() + "\n")
            print(f"Saved the token in {token_file}, which only you can read.")
    except OSError as error:
        raise CommandError(f"cannot write {error.filename or path}: {error.strerror}") from None


async def identify(client: Client) -> Account:
    try:
        account = await client.account()
    except RejectedError as error:
        raise not_lichess(client, error) from None
    await client.check_scope()
    return account


async def _upgrade(client: Client, name: str) -> None:
    try:
        await client.upgrade_to_bot()
    except RejectedError as error:
        has_played = "played" in error.message
        raise SetupError(HAS_PLAYED.format(name=name) if has_played else str(error)) from None


def with_client(config: Config, work: Callable[[Client], Awaitable[T]]) -> T:
    token, clock = require_token(config), Clock()
    configure_logs(token, logging.ERROR)

    async def run() -> T:
        with closing(Client(config.url, token, clock, lambda report: None)) as client:
            return await work(client)

    try:
        return clock.run(run())
    except RequestError as error:
        raise CommandError(f"{config.url} gave no usable answer: {error}") from None
