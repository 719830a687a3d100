"""Folders of results that a long job can be resumed from."""

import json
from collections.abc import Mapping
from pathlib import Path

from lab.errors import LabError


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LabError(f"cannot make the folder {folder}: {error.strerror}") from None


def open_run_folder(folder: Path, recipe: Mapping[str, object]) -> None:
    """Create a run's folder and record its settings, or check that they are the same."""
    make_folder(folder)
    record = folder / "recipe.json"
    if not record.exists():
        write_atomically(record, json.dumps(recipe, indent=2).encode() + b"\n")
        return
    try:
        begun = dict(json.loads(record.read_bytes()))
    except (ValueError, TypeError):
        raise LabError(f"{record} is damaged: delete it, and repeat its settings") from None
    if differing := sorted(key for key in {*begun, *recipe} if begun.get(key) != recipe.get(key)):
        raise LabError(
            f"{record} has other settings for {', '.join(differing)}:"
            " repeat them, or choose another folder"
        )


def write_atomically(path: Path, content: bytes) -> None:
    """Write under another name first, so that an interruption leaves no half file."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(content)
    partial.replace(path)
