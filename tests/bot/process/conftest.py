import pytest

from lab.benchmarking.rig import Rig


@pytest.fixture
def stage(tmp_path):
    return Rig(tmp_path)
