"""The setuptools command that compiles the kernel for each processor level."""

import gc
import os
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, PlatformError

from engine.native.builds import VARIANT_NAMES, module_name, source_digest
from kernel_build.profile import build_with_profile
from kernel_build.source import KernelSourceError, Origin
from kernel_build.toolchain import host_builds, portable_builds, require_build_tools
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
    "v3_without_pext": [*RELEASE, "-march=x86-64-v3", "-DSLOW_PEXT"],
    "v4": [*RELEASE, "-march=x86-64-v4", "-mprefer-vector-width=512"],
    "sanitized": ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
}

# Picking a build must not need one, so the processor's level has a tiny module of its own.
PROCESSOR_MODULE = """\
cdef extern from "intrinsics.h":
    int x86_level()
    bint has_slow_pext()
    bint has_slow_avx512()
X86_LEVEL = x86_level()
HAS_SLOW_PEXT = has_slow_pext()
HAS_SLOW_AVX512 = has_slow_avx512()
"""


def installed_builds() -> list[str]:
    """An install may be moved to a lesser processor, so the build for any comes with the host's."""
    match os.environ.get("ZEITNOT_BUILDS", ""):
        case "":
            return list(dict.fromkeys([host_builds()[0], portable_builds()[0]]))
        case "all":
            return portable_builds()
        case other:
            raise PlatformError(f"ZEITNOT_BUILDS is {other!r}: set it to `all`, or leave it unset")


def extension(build: str, variant: str = "chess") -> Extension:
    flags = COMMON_FLAGS + BUILD_FLAGS.get(build, [])
    return Extension(
        f"{PACKAGE}.{module_name(build, variant)}",
        sources=[],
        include_dirs=[str(KERNEL)],
        extra_compile_args=flags,
        extra_link_args=[flag for flag in flags if flag.startswith("-fsanitize")],
    )


def kernel_as_c(variant: str, folder: Path) -> str:
    unit = join_kernel(KERNEL, VARIANT_NAMES.index(variant))
    stamped = Unit(f"{unit.text}SOURCE_DIGEST = {source_digest(KERNEL)!r}\n", unit.origins)
    return translate(stamped, folder / f"kernel_{variant}.pyx")


class BuildKernel(build_ext):
    """Builds every variant, for the host alone in a checkout, unless `--builds` says otherwise."""

    builds: str | None
    # The variant that each module plays, by the module's name.
    variants: dict[str, str]
    # The modules to profile: those for standard chess that this processor can run.
    profiled: list[str]

    def initialize_options(self) -> None:
        super().initialize_options()
        self.builds = None

    def finalize_options(self) -> None:
        require_build_tools()
        in_checkout = self.inplace or self.editable_mode
        if self.builds:
            builds = self.builds.split(",")
        else:
            builds = [host_builds()[0]] if in_checkout else installed_builds()
        wanted = [(build, variant) for variant in VARIANT_NAMES for build in builds]
        self.variants = {module_name(*each): each[1] for each in wanted}
        self.distribution.ext_modules = [extension(*each) for each in [*wanted, ("processor",)]]
        self.profiled = [f"{PACKAGE}.{build}" for build in host_builds()]
        self.parallel = self.force = True
        super().finalize_options()

    def run(self) -> None:
        folder = Path(self.build_temp)
        try:
            # Cython makes little garbage, and looking for it takes a good part of its time.
            with ProcessPoolExecutor(initializer=gc.disable) as pool:
                codes = pool.map(kernel_as_c, VARIANT_NAMES, repeat(folder))
                kernels = dict(zip(VARIANT_NAMES, codes, strict=True))
        except KernelSourceError as error:
            raise CompileError(str(error)) from None
        processor = Unit(PROCESSOR_MODULE, [Origin(Path(__file__), 1)])
        for module in self.extensions:
            name = module.name.removeprefix(f"{PACKAGE}.")
            source = folder / f"{name}.c"
            if name == "processor":
                source.write_text(translate(processor, folder / "processor.pyx"))
            else:
                variant = self.variants[name]
                code = kernels[variant].replace(f"PyInit_kernel_{variant}", f"PyInit_{name}")
                source.write_text(code)
            module.sources = [str(source)]
        super().run()

    def build_extensions(self) -> None:
        # A build cannot be loaded, and so not profiled, without the processor's module.
        self.build_extension(self.extensions[-1])
        everything, self.extensions = self.extensions, self.extensions[:-1]
        super().build_extensions()
        self.extensions = everything

    def build_extension(self, ext: Extension) -> None:
        if ext.name in self.profiled:
            build_with_profile(ext, Path(self.get_ext_fullpath(ext.name)), super().build_extension)
        else:
            super().build_extension(ext)
