"""The pages in a real Chromium, for their tests and their benchmark."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

from lab.benchmarking.rig import ZEITNOT


class Playing(NamedTuple):
    url: str
    process: subprocess.Popen[str]


def find_chromium() -> str | None:
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium(path: str) -> Iterator[Browser]:
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as found:
        yield found


@contextmanager
def zeitnot_play(*options: str, **variables: str) -> Iterator[Playing]:
    """Run `zeitnot play` as a real process, on a free port and with a data folder of its own."""
    environment = {key: value for key, value in os.environ.items() if "ZEITNOT_WEB" not in key}
    environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    command = [*ZEITNOT, "play", "--no-browser", "--port", "0", *options]
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(
            command,
            env=environment | {"XDG_DATA_HOME": folder, "HOME": folder} | variables,
            stdout=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        assert process.stdout
        try:
            yield Playing(process.stdout.readline().split()[-1].removesuffix("/play"), process)
            process.send_signal(signal.SIGINT)
            process.wait(60)
        finally:
            process.kill()


def centre_of(page: Page, square: str) -> tuple[float, float]:
    box = page.locator("#board cg-board").bounding_box()
    assert box
    file, rank = "abcdefgh".index(square[0]), int(square[1]) - 1
    is_white = page.locator("#board .orientation-white").count()
    column, row = (file, 7 - rank) if is_white else (7 - file, rank)
    size = box["width"] / 8
    return box["x"] + (column + 0.5) * size, box["y"] + (row + 0.5) * size


def click_move(page: Page, uci: str) -> None:
    for square in (uci[:2], uci[2:4]):
        page.mouse.click(*centre_of(page, square))
