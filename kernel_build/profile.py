"""Profile-guided optimisation: compile a module, run it, and compile it again with what it did."""

import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from copy import copy
from pathlib import Path

from setuptools import Extension
from setuptools.errors import CCompilerError

from kernel_build.toolchain import compiler, is_clang


def build_with_profile(module: Extension, path: Path, build: Callable[[Extension], None]) -> None:
    """`build` must write the module to `path`, beside the processor's module.

    Without the compiler's profiling tools, the result is a plain build, which searches alike.
    """
    with tempfile.TemporaryDirectory() as folder:
        try:
            build(_with_flags(module, [f"-fprofile-generate={folder}"]))
            _run_workload(path)
            build(_with_flags(module, _flags_to_use(Path(folder))))
        except (CCompilerError, subprocess.CalledProcessError, OSError) as error:
            logging.warning("%s is built without a profile: %s", module.name, error)
            build(module)


def _with_flags(module: Extension, flags: list[str]) -> Extension:
    changed = copy(module)
    changed.extra_compile_args = [*module.extra_compile_args, *flags]
    changed.extra_link_args = [*module.extra_link_args, *flags]
    return changed


def _run_workload(path: Path) -> None:
    command = [sys.executable, "-m", "kernel_build.workload", str(path.parent.resolve())]
    environment = os.environ | {"ZEITNOT_KERNEL": path.name.partition(".")[0]}
    subprocess.run(command, env=environment, check=True)


def _flags_to_use(folder: Path) -> list[str]:
    if not is_clang():
        # Whatever the workload left out would otherwise be optimised for size. A profile also makes
        # GCC unroll loops, which slows the search.
        return [
            f"-fprofile-use={folder}",
            "-fprofile-partial-training",
            "-fno-unroll-loops",
            "-fno-peel-loops",
        ]
    find_tool = [*compiler(), "-print-prog-name=llvm-profdata"]
    tool = subprocess.check_output(find_tool, text=True).strip()
    merged = folder / "merged.profdata"
    subprocess.run([tool, "merge", "-o", merged, *folder.glob("*.profraw")], check=True)
    return [f"-fprofile-use={merged}"]
