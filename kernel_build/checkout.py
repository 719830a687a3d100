"""Builds inside the checkout, without reinstalling the package."""

import sys

from setuptools import Distribution
from setuptools.errors import BaseError, CCompilerError

from kernel_build.command import BUILD_FLAGS, BuildKernel


def build_in_place(builds: list[str]) -> None:
    """Compile these builds, or the host's. Exits with the reason if that fails."""
    if unknown := set(builds) - set(BUILD_FLAGS):
        sys.exit(f"no build called {min(unknown)}: choose from {', '.join(BUILD_FLAGS)}")
    command = BuildKernel(Distribution({"packages": []}))
    command.inplace = True
    command.builds = ",".join(builds)
    try:
        command.ensure_finalized()
        command.run()
    except (BaseError, CCompilerError) as error:
        sys.exit(str(error))
