"""Adds the kernel's build to what pyproject.toml declares."""

import sys
from pathlib import Path

from setuptools import setup

# Build backends leave the project's own folder off the path.
sys.path.insert(0, str(Path(__file__).parent))

from kernel_build.command import BuildKernel, extension

setup(
    cmdclass={"build_ext": BuildKernel},
    ext_modules=[extension("processor")],
    include_package_data=False,
)
