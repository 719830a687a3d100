"""What a training run needs, checked before it starts. This file loads without PyTorch."""

import os
import shutil
from importlib.util import find_spec
from typing import Annotated

import typer

from engine.kernel.nnue.architecture import BLOCK
from lab.errors import LabError

CompileOption = Annotated[
    bool, typer.Option("--compile/--no-compile", help="For a single layer. Needs a C++ compiler.")
]


def require_cpp_compiler() -> None:
    if not shutil.which(os.environ.get("CXX", "c++")):
        raise LabError("there is no C++ compiler: install one, or give --no-compile")


def require_trainer(width: int, threads: int) -> None:
    """Raise `LabError` if this cannot be trained here. Otherwise set PyTorch's threads and seed."""
    if width % BLOCK:
        raise LabError(f"the width must be a multiple of {BLOCK}")
    if not find_spec("torch"):
        raise LabError("training needs PyTorch: pip install -e '.[train]'")
    import torch

    torch.set_num_threads(threads)
    torch.manual_seed(1)
