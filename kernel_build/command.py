"""The setuptools command that compiles the kernel for each processor level."""

import os
import platform
import shlex
import shutil
import sysconfig
from pathlib import Path

from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, PlatformError

from engine.native.digest import source_digest
from kernel_build.source import KernelSourceError, Origin
from kernel_build.translate import translate
from kernel_build.unit import Unit, join_kernel

KERNEL = Path("engine/kernel")
PACKAGE = "engine.native"

# Python's own flags ask for wrapping signed arithmetic, which costs speed and blinds UBSan.
COMMON_FLAGS = ["-fno-wrapv", "-Wno-unused-function", "-Wno-sign-compare"]
RELEASE = ["-O3", "-g0"]
BUILD_FLAGS = {
    "plain": RELEASE,
    "v1": [*RELEASE, "-march=x86-64"],
    "v3": [*RELEASE, "-march=x86-64-v3"],
    "v4": [*RELEASE, "-march=x86-64-v4", "-mprefer-vector-width=512"],
    "sanitized": ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
}

# Picking a build must not need one, so the processor's level has a tiny module of its own.
PROCESSOR_MODULE = """\
cdef extern from "intrinsics.h":
    int x86_level()
X86_LEVEL = x86_level()
"""

MISSING_TOOLS = """\
Zeitnot compiles its engine as it installs, and {missing}. Install the build tools and try again:
  Debian, Ubuntu:  sudo apt install build-essential python3-dev
  Fedora:          sudo dnf install gcc make python3-devel
  Alpine:          apk add build-base python3-dev
  macOS:           xcode-select --install"""


def portable_builds() -> list[str]:
    return ["v1", "v3", "v4"] if platform.machine().lower() in ("x86_64", "amd64") else ["plain"]


def host_build() -> str:
    """The one build that a checkout needs."""
    if portable_builds() == ["plain"]:
        return "plain"
    cpuinfo = Path("/proc/cpuinfo")
    flags = set(cpuinfo.read_text().split()) if cpuinfo.exists() else set()
    if not {"avx2", "bmi1", "bmi2", "fma"} <= flags:
        return "v1"
    return "v4" if {"avx512bw", "avx512cd", "avx512dq", "avx512vl"} <= flags else "v3"


def extension(name: str) -> Extension:
    flags = COMMON_FLAGS + BUILD_FLAGS.get(name, [])
    return Extension(
        f"{PACKAGE}.{name}",
        sources=[],
        include_dirs=[str(KERNEL)],
        extra_compile_args=flags,
        extra_link_args=[flag for flag in flags if flag.startswith("-fsanitize")],
    )


def require_build_tools() -> None:
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")[0]
    if not shutil.which(compiler):
        raise PlatformError(MISSING_TOOLS.format(missing=f"the C compiler {compiler} is missing"))
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        raise PlatformError(MISSING_TOOLS.format(missing="Python's C headers are missing"))


class BuildKernel(build_ext):
    """Builds every level for a wheel, and the host's in a checkout, unless `--builds` says."""

    builds: str | None

    def initialize_options(self) -> None:
        super().initialize_options()
        self.builds = None

    def finalize_options(self) -> None:
        in_checkout = self.inplace or self.editable_mode
        names = [host_build()] if in_checkout else portable_builds()
        if self.builds:
            names = self.builds.split(",")
        self.distribution.ext_modules = [extension(name) for name in ["processor", *names]]
        self.parallel = self.force = True
        super().finalize_options()

    def run(self) -> None:
        require_build_tools()
        folder = Path(self.build_temp)
        try:
            unit = join_kernel(KERNEL)
            stamped = Unit(f"{unit.text}SOURCE_DIGEST = {source_digest(KERNEL)!r}\n", unit.origins)
            kernel = translate(stamped, folder / "kernel.pyx")
        except KernelSourceError as error:
            raise CompileError(str(error)) from None
        processor = Unit(PROCESSOR_MODULE, [Origin(Path(__file__), 1)])
        for module in self.extensions:
            name = module.name.removeprefix(f"{PACKAGE}.")
            source = folder / f"{name}.c"
            if name == "processor":
                source.write_text(translate(processor, folder / "processor.pyx"))
            else:
                source.write_text(kernel.replace("PyInit_kernel", f"PyInit_{name}"))
            module.sources = [str(source)]
        super().run()
