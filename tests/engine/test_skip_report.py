"""A run without the outside data says what it skipped, and where that data comes from."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

NEEDS_DATA = "tests/engine/test_rules.py::test_perft_suites"


@pytest.mark.slow
@pytest.mark.parametrize("processes", [0, 1], ids=["alone", "under xdist"])
def test_missing_data_is_reported_with_its_variable_and_its_source(tmp_path, processes):
    (tmp_path / "perft").mkdir()
    (tmp_path / "perft" / "chess960.epd").write_text("startpos ;D1 20\n" * 101)
    output = subprocess.check_output(
        [sys.executable, "-m", "pytest", "-q", f"--numprocesses={processes}", NEEDS_DATA],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"ZEITNOT_TEST_DATA": str(tmp_path)},
        text=True,
    )
    assert "1 passed, 1 skipped" in output
    assert "1 in tests/engine/test_rules.py: outside data is missing: perft/standard.epd" in output
    assert "set ZEITNOT_TEST_DATA" in output
    assert "Chris Whittington" in output
