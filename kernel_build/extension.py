"""Compiles a folder of further files in the kernel's dialect, which may import the kernel's."""

from pathlib import Path

from setuptools import Distribution, Extension
from setuptools.command.build_ext import build_ext

from kernel_build.command import BUILD_FLAGS, COMMON_FLAGS
from kernel_build.toolchain import host_builds, is_clang, require_build_tools
from kernel_build.translate import translate
from kernel_build.unit import join_kernel


def compile_extension(kernel: Path, folder: Path, variant: int, stem: Path) -> Path:
    """Build the module `stem.name` for this processor, in `stem`'s folder, and return its file."""
    require_build_tools()
    source = stem.with_suffix(".c")
    source.write_text(translate(join_kernel(kernel, variant, folder), stem.with_suffix(".pyx")))
    flags = COMMON_FLAGS + BUILD_FLAGS[host_builds()[0]]
    if not is_clang():
        # GCC would merge two passes of a sum over rows, and then fail to vectorise it.
        flags.append("-fno-loop-unroll-and-jam")
    module = Extension(stem.name, [str(source)], [str(kernel)], extra_compile_args=flags)
    command = build_ext(Distribution({"packages": [], "ext_modules": [module]}))
    command.build_lib = command.build_temp = str(stem.parent)
    command.ensure_finalized()
    command.run()
    return Path(command.get_ext_fullpath(stem.name))
