"""The state from which an interrupted training goes on."""

import io
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch

from lab.errors import LabError
from lab.jobs.folders import write_atomically


def save_checkpoint(path: Path, state: dict[str, Any]) -> None:
    content = io.BytesIO()
    torch.save(state, content)
    write_atomically(path, content.getvalue())


def load_checkpoint(path: Path) -> dict[str, Any]:
    try:
        state: dict[str, Any] = torch.load(path, map_location="cpu")
    except (RuntimeError, EOFError, OSError, UnpicklingError):
        raise LabError(f"{path} is damaged: delete it to start again") from None
    return state
