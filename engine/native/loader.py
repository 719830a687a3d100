"""Loads the best build that the processor runs, or the one that `ZEITNOT_KERNEL` names."""

import os
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from engine.errors import BuildError
from engine.native.builds import builds_for, source_digest

INTERPRETED = "interpreted"
KERNEL_FOLDER = Path(__file__).parents[1] / "kernel"
REMEDY = "run `make kernel` in a checkout, or install the package again"


def runnable_builds() -> list[str]:
    """The builds that exist and that this processor can run, best first."""
    try:
        processor = import_module("engine.native.processor")
    except ImportError:
        return []
    builds = builds_for(processor.X86_LEVEL, processor.HAS_SLOW_PEXT, processor.HAS_SLOW_AVX512)
    return [name for name in builds if find_spec(f"engine.native.{name}")]


def choose_build() -> str:
    wanted = os.environ.get("ZEITNOT_KERNEL")
    runnable = runnable_builds()
    if wanted in (INTERPRETED, "sanitized", *runnable):
        return wanted
    if not runnable:
        raise BuildError(f"the kernel is not compiled for this processor: {REMEDY}")
    if wanted:
        choices = ", ".join([*runnable, INTERPRETED])
        raise BuildError(f"ZEITNOT_KERNEL is {wanted!r}, but the choices here are {choices}")
    return runnable[0]


def load_build(name: str) -> ModuleType:
    if name == INTERPRETED:
        return import_module("engine.kernel.api")
    try:
        module = import_module(f"engine.native.{name}")
    except ImportError as error:
        raise BuildError(f"the {name} kernel does not load ({error}): {REMEDY}") from None
    if source_digest(KERNEL_FOLDER) != module.SOURCE_DIGEST:
        raise BuildError(f"the kernel's source has changed since it was compiled: {REMEDY}")
    return module


BUILD = choose_build()

if TYPE_CHECKING:
    from engine.kernel import api as kernel
else:
    kernel = load_build(BUILD)


def processor_level() -> str:
    """The build in use, such as `x86-64-v3`."""
    return f"x86-64-{BUILD.replace('_', ' ')}" if BUILD.startswith("v") else BUILD


def kernel_version() -> str:
    """Changes whenever the kernel's source or its build does."""
    return f"{source_digest(KERNEL_FOLDER):08x}-{BUILD}"


__all__ = ["kernel", "kernel_version", "processor_level"]
