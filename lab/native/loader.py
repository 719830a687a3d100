"""Compiles `lab.kernel` for a variant when it is first needed, and loads it."""

import sysconfig
import tempfile
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from engine.native.builds import VARIANT_NAMES, source_digest
from engine.native.loader import KERNEL_FOLDER, kernel_version
from lab.errors import LabError

LAB_KERNEL = Path(__file__).parents[1] / "kernel"
BUILDS = Path(__file__).parents[2] / "runs" / "lab-kernels"
MODULE = "lab_kernel"


@cache
def lab_kernel_for(variant: str) -> ModuleType:
    version = f"{kernel_version()}-{source_digest(LAB_KERNEL):08x}"
    path = BUILDS / f"{variant}-{version}{sysconfig.get_config_var('EXT_SUFFIX')}"
    if not path.exists():
        _compile(variant, path)
    spec = spec_from_file_location(MODULE, path)
    assert spec
    assert spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _compile(variant: str, path: Path) -> None:
    # Cython takes a while to import, and most runs find the module already built.
    from setuptools.errors import CCompilerError, PlatformError

    from kernel_build.extension import compile_extension

    BUILDS.mkdir(parents=True, exist_ok=True)
    # Several processes may get here at once, so each builds in a folder of its own.
    with tempfile.TemporaryDirectory(dir=BUILDS) as folder:
        number, stem = VARIANT_NAMES.index(variant), Path(folder, MODULE)
        try:
            compile_extension(KERNEL_FOLDER, LAB_KERNEL, number, stem).replace(path)
        except (CCompilerError, PlatformError) as error:
            raise LabError(f"the lab's kernel cannot be compiled: {error}") from None


class _LoadedOnFirstUse:
    """Stands for standard chess's module, so that `--help` needs no compiler."""

    def __getattr__(self, name: str) -> object:
        return getattr(lab_kernel_for("chess"), name)


if TYPE_CHECKING:
    from lab.kernel import standard_api as lab_kernel
else:
    lab_kernel = _LoadedOnFirstUse()

__all__ = ["lab_kernel", "lab_kernel_for"]
