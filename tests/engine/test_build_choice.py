"""Which compiled build each processor gets."""

import pytest

from engine.native.builds import builds_for


@pytest.mark.parametrize(
    ("level", "has_slow_pext", "has_slow_avx512", "best"),
    [
        pytest.param(0, False, False, "plain", id="arm64"),
        pytest.param(1, False, True, "v1", id="Sandy Bridge"),
        pytest.param(3, True, True, "v3_without_pext", id="Zen 2"),
        pytest.param(3, False, True, "v3", id="Zen 3"),
        pytest.param(4, False, True, "v3", id="Skylake server"),
        pytest.param(4, False, False, "v4", id="Ice Lake"),
    ],
)
def test_a_processor_gets_its_fastest_build(level, has_slow_pext, has_slow_avx512, best):
    builds = builds_for(level, has_slow_pext, has_slow_avx512)
    assert builds[0] == best
    assert ("v4" in builds) == (level == 4)
