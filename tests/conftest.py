"""Fixtures for test data, and the report of what a run skipped."""

import gc
import os
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings

from tests.engine.syzygy import write_tablebases

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

DATA_VARIABLE = "ZEITNOT_TEST_DATA"
DEFAULT_DATA_FOLDER = Path(__file__).parents[2] / "shared" / "data"
MISSING_DATA = "outside data is missing: "
# By path within the data folder.
DATA_SOURCES = {
    "perft/standard.epd": "Chris Whittington's Chess-EPDs (public domain)",
    "perft/chess960.epd": "the Chess960 perft suite of Andrew Grant's Ethereal",
    "suites": "Win at Chess, ECM-GCP and a zugzwang suite, as the engine Viridithas keeps them",
    "syzygy": "Ronald de Man's Syzygy tablebases: all of three and four pieces, WDL and DTZ",
    "human": "games as Lichess exports them, with its analysis (CC0)",
    "variants": "games of each variant, as Lichess exports them (CC0)",
    "../configs": "sample config files, which have no public source",
}


@pytest.fixture
def outside_data():
    """Finds data that is kept out of the repository, and skips the test if it is missing."""

    def find(name):
        path = Path(os.environ.get(DATA_VARIABLE) or DEFAULT_DATA_FOLDER).expanduser() / name
        if not path.exists():
            pytest.skip(MISSING_DATA + name)
        return path.resolve()

    return find


@pytest.fixture(scope="session")
def own_syzygy(tmp_path_factory):
    """A folder with every Syzygy file of three pieces, which the tests solve themselves."""
    folder = tmp_path_factory.mktemp("syzygy")
    write_tablebases(folder)
    return folder


@pytest.fixture
def syzygy_for(own_syzygy, outside_data):
    """Finds a folder of tablebases for a FEN. Four pieces need the outside data."""

    def find(fen):
        pieces = sum(map(str.isalpha, fen.split()[0]))
        return own_syzygy if pieces <= 3 else outside_data("syzygy")

    return find


def pytest_collection_finish():
    """Every full collection would otherwise walk all the modules and tests again."""
    gc.freeze()


def pytest_terminal_summary(terminalreporter):
    """Say what was skipped and why, so that a green run cannot hide it."""
    skips = Counter(
        (report.longrepr[2].removeprefix("Skipped: "), report.nodeid.partition("::")[0])
        for report in terminalreporter.stats.get("skipped", [])
    )
    if not skips:
        return
    write = terminalreporter.write_line
    terminalreporter.section("skipped tests", yellow=True)
    for (reason, file), count in sorted(skips.items()):
        write(f"{count:3} in {file}: {reason}")
    if any(reason.startswith(MISSING_DATA) for reason, _ in skips):
        write(f"\nTo run those that need outside data, set {DATA_VARIABLE} to a folder with:")
        for name, source in DATA_SOURCES.items():
            write(f"  {name:20}{source}")
