"""The pinned versions must install on every Python that the project names."""

import tomllib
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[2]


def test_no_pinned_package_needs_a_newer_python_than_the_project():
    """Debian 12, and so the image, has Python 3.11.2, which is older than most developers'."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    oldest = project["requires-python"].removeprefix(">=")
    lines = (ROOT / "constraints.txt").read_text().lower().splitlines()
    pins = [
        f"{pin.name}{pin.specifier}"
        for pin in (Requirement(line) for line in lines if not line.startswith("#"))
        if not pin.marker or pin.marker.evaluate({"python_version": oldest})
    ]
    pinned = [each for each in distributions() if f"{each.name}=={each.version}".lower() in pins]
    needs = {each.name: SpecifierSet(each.metadata.get("Requires-Python", "")) for each in pinned}
    assert len(needs) > 50
    assert [name for name, pythons in needs.items() if oldest not in pythons] == []
