"""Holds everything that other programs may rely on to the list in `public.txt`."""

from pathlib import Path

import pytest

from tests.surface.collect import SECTIONS


def listed(section):
    text = Path(__file__).with_name("public.txt").read_text()
    return set(text.partition(f"\n[{section}]\n")[2].partition("\n\n")[0].splitlines())


@pytest.mark.parametrize("section", SECTIONS)
def test_the_public_surface_is_as_listed(section):
    found = set(SECTIONS[section]())
    gone, new = sorted(listed(section) - found), sorted(found - listed(section))
    assert not gone + new, "\n".join(
        ["Listed, but gone or changed:", *gone, "New, to be listed and documented:", *new]
    )
