import asyncio
import io
import os
import sys
from dataclasses import dataclass

import pytest

from bot.cli import main
from lab.benchmarking.rig import Rig


@dataclass
class Ran:
    status: int
    out: str
    err: str


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def stage(tmp_path):
    return Rig(tmp_path)


@pytest.fixture
def zeitnot(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, in `tmp_path`. `typed` comes from a terminal."""
    for name in [name for name in os.environ if name.startswith(("LICHESS_", "ZEITNOT_WEB_"))]:
        monkeypatch.delenv(name)
    for name in ("XDG_DATA_HOME", "HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("getpass.getpass", input)
    for module in ("setting_up", "check_command"):
        monkeypatch.setattr(f"bot.cli.{module}.configure_logs", lambda *_: None)

    def run(*arguments, piped="", typed=None):
        monkeypatch.setattr(sys, "argv", ["zeitnot", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(piped) if typed is None else Terminal(typed))
        with pytest.raises(SystemExit) as ended:
            main()
        return Ran(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def command(zeitnot):
    """The same, in a thread, while the sandbox goes on serving."""
    return lambda *arguments, **inputs: asyncio.to_thread(zeitnot, *arguments, **inputs)
