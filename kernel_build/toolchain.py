"""The C compiler, and the builds that the processor it runs on can use."""

import os
import platform
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from setuptools.errors import PlatformError

import engine.kernel
from engine.native.builds import builds_for

HOST_PROBE = """\
#include <stdio.h>
#include "intrinsics.h"
int main(void) { printf("%d %d %d", x86_level(), has_slow_pext(), has_slow_avx512()); }
"""

MISSING_TOOLS = """\
Zeitnot compiles its engine as it installs, and {missing}. Install the build tools and try again:
  Debian, Ubuntu:  sudo apt install build-essential python3-dev
  Fedora:          sudo dnf install gcc make python3-devel
  Alpine:          apk add build-base python3-dev
  macOS:           xcode-select --install"""


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")


def is_clang() -> bool:
    """On a Mac, `gcc` and `cc` are Clang too."""
    return "clang" in subprocess.check_output([*compiler(), "--version"], text=True)


def require_build_tools() -> None:
    if not shutil.which(name := compiler()[0]):
        raise PlatformError(MISSING_TOOLS.format(missing=f"the C compiler {name} is missing"))
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        raise PlatformError(MISSING_TOOLS.format(missing="Python's C headers are missing"))


def portable_builds() -> list[str]:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return ["v1", "v3_without_pext", "v3", "v4"] if is_x86 else ["plain"]


def host_builds() -> list[str]:
    """The builds that this processor runs, best first, by asking the compiler about it."""
    if portable_builds() == ["plain"]:
        return ["plain"]
    with tempfile.TemporaryDirectory() as folder:
        probe, headers = Path(folder, "probe"), Path(engine.kernel.__file__).parent
        compile_probe = [*compiler(), f"-I{headers}", "-x", "c", "-", "-o", str(probe)]
        subprocess.run(compile_probe, input=HOST_PROBE, text=True, check=True)
        level, has_slow_pext, has_slow_avx512 = map(int, subprocess.check_output([probe]).split())
    return builds_for(level, bool(has_slow_pext), bool(has_slow_avx512))
