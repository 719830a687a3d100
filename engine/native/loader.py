"""Loads the best build that the processor runs, or the one that `ZEITNOT_KERNEL` names."""

import os
import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import BuildError
from engine.native.builds import VARIANT_NAMES, builds_for, module_name, source_digest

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
        return import_module("engine.kernel.standard_api")
    try:
        module = import_module(f"engine.native.{name}")
    except ImportError as error:
        raise BuildError(f"the {name} kernel does not load ({error}): {REMEDY}") from None
    if source_digest(KERNEL_FOLDER) != module.SOURCE_DIGEST:
        raise BuildError(f"the kernel's source has changed since it was compiled: {REMEDY}")
    return module


BUILD = choose_build()

if TYPE_CHECKING:
    from engine.kernel import standard_api as kernel
else:
    kernel = load_build(BUILD)


class VariantKernel(NamedTuple):
    """The classes that every variant's kernel has."""

    Rules: type[kernel.Rules]
    NnueArrays: type[kernel.NnueArrays]
    NnueProbe: type[kernel.NnueProbe]
    Worker: type[kernel.Worker]


@cache
def kernel_for(variant: str) -> VariantKernel:
    """Load a variant's kernel, when it is first needed."""
    if variant == "chess":
        module = kernel
    elif BUILD == INTERPRETED:
        module = _interpret(variant)
    else:
        module = load_build(module_name(BUILD, variant))
    return VariantKernel(module.Rules, module.NnueArrays, module.NnueProbe, module.Worker)


def _interpret(variant: str) -> ModuleType:
    """Import the kernel's files again under another name, so that their constants can differ."""
    spec = spec_from_file_location(f"engine.kernel_{variant}", KERNEL_FOLDER / "__init__.py")
    assert spec
    package = sys.modules[spec.name] = module_from_spec(spec)
    vars(package)["BUILT_VARIANT"] = VARIANT_NAMES.index(variant)
    return import_module(f"{spec.name}.api")


def processor_level() -> str:
    """The build in use, such as `x86-64-v3`."""
    return f"x86-64-{BUILD.replace('_', ' ')}" if BUILD.startswith("v") else BUILD


def kernel_version() -> str:
    """Changes whenever the kernel's source or its build does."""
    return f"{source_digest(KERNEL_FOLDER):08x}-{BUILD}"


__all__ = ["kernel", "kernel_for", "kernel_version", "processor_level"]
