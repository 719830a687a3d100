"""What the tests of external engines share."""

import os
import shutil
import sys
from pathlib import Path

import psutil
import pytest

SCRIPT = Path(__file__).with_name("scripted_engine.py")
EXAMPLES = Path(__file__).parents[2] / "examples"


class Scripted:
    """The settings for `scripted_engine.py`, and what that engine has heard."""

    def __init__(self, folder):
        self._file = folder / "heard"
        self._file.touch()

    def settings(self, flags=None, **more):
        return {
            "external": True,
            "dir": str(SCRIPT.parent),
            "name": SCRIPT.name,
            "interpreter": sys.executable,
            "engine_options": {"heard": str(self._file), **(flags or {})},
            **more,
        }

    def heard(self, start=""):
        return [line for line in self._file.read_text().splitlines() if line.startswith(start)]

    def living(self):
        return [line for line in self.heard("pid") if is_alive(int(line.split()[1]))]


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def python_engine(folder, source, **more):
    (file := folder / "mine.py").write_text(source)
    return {"external": True, "protocol": "python", "name": str(file), **more}


def installed(program):
    found = shutil.which(program) or shutil.which(program, path="/usr/games")
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return found
