"""The header's vector code against its Python twins, for every instruction set that runs here."""

import ctypes
import random
import subprocess
from pathlib import Path

import pytest

from engine.kernel import intrinsics
from kernel_build.command import BUILD_FLAGS
from kernel_build.toolchain import compiler, host_builds

WRAPPERS = """
#include "intrinsics.h"
unsigned long long groups(unsigned char *inputs) { return nonzero_groups(inputs); }
void add(int *sums, unsigned char *inputs, signed char *row) { add_group(sums, inputs, row); }
void narrow(short *sums, signed char *row, short sign) { add_narrow(sums, sums, row, sign); }
"""
FLAGS = {build: BUILD_FLAGS[build] for build in host_builds()}
FLAGS["no vector code"] = ["-U__SSE2__", "-U__AVX2__", "-U__aarch64__"]


@pytest.fixture(scope="module", params=FLAGS)
def compiled(request, tmp_path_factory):
    path, headers = tmp_path_factory.mktemp("c") / "wrappers.so", Path(intrinsics.__file__).parent
    flags = [*FLAGS[request.param], "-shared", "-fPIC", f"-I{headers}", "-o", path]
    subprocess.run([*compiler(), *flags, "-x", "c", "-"], input=WRAPPERS, text=True, check=True)
    library = ctypes.CDLL(str(path))
    library.groups.restype = ctypes.c_uint64
    return library


def test_add_narrow(compiled):
    rng = random.Random(1)
    sums, expected = (ctypes.c_short * 32)(), [0] * 32
    for _ in range(100):
        weights, sign = rng.choices(range(-128, 128), k=32), rng.choice((1, -1))
        compiled.narrow(sums, (ctypes.c_int8 * 32)(*weights), sign)
        intrinsics.add_narrow(expected, expected, weights, sign)
        assert list(sums) == expected


def test_nonzero_groups(compiled):
    rng = random.Random(1)
    cases = [bytes(at) + bytes([1 + at % 127]) + bytes(255 - at) for at in range(256)]
    cases += [bytes(rng.choices((0, 1, 127), (zeros, 1, 1), k=256)) for zeros in range(50)]
    for inputs in cases:
        assert compiled.groups(inputs) == intrinsics.nonzero_groups(inputs)


def test_add_group(compiled):
    rng = random.Random(1)
    sums, expected = (ctypes.c_int * 16)(), [0] * 16
    for _ in range(300):
        inputs = bytes(rng.choices((0, 127, rng.randrange(128)), k=4))
        weights = rng.choices((-128, 127, rng.randrange(-128, 128)), k=64)
        compiled.add(sums, inputs, (ctypes.c_int8 * 64)(*weights))
        intrinsics.add_group(expected, inputs, weights)
        assert list(sums) == expected
