"""Runs `zeitnot run` as a real process, against a sandbox in this one, in real time."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeVar

import aiohttp
import yaml

from bot.common.clock import Clock
from bot.sandbox import Sandbox
from lab.simulation import ME

T = TypeVar("T")

ZEITNOT = (sys.executable, "-m", "bot")


def private_environment(folder: Path) -> dict[str, str]:
    """Return variables that run this checkout without a token, and keep its data in `folder`."""
    # An installed package has its bytecode, whatever this shell says.
    dropped = ("LICHESS_", "ZEITNOT_WEB_", "PYTHONDONTWRITEBYTECODE")
    kept = {key: value for key, value in os.environ.items() if not key.startswith(dropped)}
    checkout = str(Path(__file__).parents[2])
    return kept | {"XDG_DATA_HOME": str(folder), "HOME": str(folder), "PYTHONPATH": checkout}


class Rig:
    """An async context manager. Its config always names the sandbox as the server."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.clock = Clock()
        self.sandbox = Sandbox(self.clock)
        self.site = self.sandbox.site
        self.token = self.site.issue_token(ME)
        self.config = folder / "config.yml"
        self.environment = private_environment(folder)
        self._log = folder / "log"
        self._processes: list[subprocess.Popen[bytes]] = []

    async def __aenter__(self) -> Self:
        await self.sandbox.__aenter__()
        return self

    async def __aexit__(self, *error: object) -> None:
        for process in self._processes:
            process.kill()
            process.wait()
        await self.sandbox.__aexit__(*error)

    @property
    def process(self) -> subprocess.Popen[bytes]:
        return self._processes[-1]

    @property
    def output(self) -> str:
        return self._log.read_text()

    def logged(self, event: str) -> list[dict[str, Any]]:
        lines = (line for line in self.output.splitlines() if line.endswith("}"))
        return [entry for entry in map(json.loads, lines) if entry["event"].startswith(event)]

    def configure(self, **settings: object) -> None:
        text = yaml.safe_dump({"web": {"port": 0}, **settings, "url": self.sandbox.url})
        self.config.write_text(text)

    def launch(self, program: Sequence[str] = ZEITNOT, **settings: object) -> None:
        self.configure(**settings)
        environment = self.environment | {"LICHESS_BOT_TOKEN": self.token}
        with self._log.open("wb") as log:
            command = [*program, "run", "--config", str(self.config)]
            self._processes.append(subprocess.Popen(command, env=environment, stderr=log))

    async def start(self, program: Sequence[str] = ZEITNOT, **settings: object) -> None:
        self.launch(program, **settings)
        await self.until(lambda: self.logged("listening for challenges"))

    async def exit_status(self) -> int:
        await self.until(lambda: self.process.poll() is not None)
        return self.process.returncode

    async def get(self, path: str) -> tuple[int, str]:
        """Return the status and the text of a page from the daemon's own web server."""
        await self.until(lambda: self.logged("serving"))
        url = f"http://127.0.0.1:{self.logged('serving')[0]['port']}{path}"
        async with aiohttp.request("GET", url) as response:
            return response.status, await response.text()

    async def until(self, condition: Callable[[], object], within_s: float = 60) -> None:
        give_up_at = self.clock.now() + within_s
        while not condition():
            if self.clock.now() > give_up_at:
                raise TimeoutError(f"the daemon did not get there. Its log:\n{self.output[-4000:]}")
            await asyncio.sleep(0.02)


def run_on_a_rig(work: Callable[[Rig], Awaitable[T]]) -> T:
    async def run(folder: Path) -> T:
        async with Rig(folder) as rig:
            return await work(rig)

    with TemporaryDirectory() as folder:
        return asyncio.run(run(Path(folder)))
