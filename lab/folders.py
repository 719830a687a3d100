"""Folders of results that a long job can be resumed from."""

import json
from collections.abc import Mapping
from pathlib import Path

from lab.errors import LabError


def claim_folder(folder: Path, recipe: Mapping[str, object]) -> None:
    """Record how the folder's results are made, and refuse to add others to them."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LabError(f"cannot make the folder {folder}: {error.strerror}") from None
    record = folder / "recipe.json"
    if not record.exists():
        write_whole(record, json.dumps(recipe, indent=2).encode() + b"\n")
    elif json.loads(record.read_text()) != recipe:
        raise LabError(f"{record} has other settings: repeat them, or choose another folder")


def write_whole(path: Path, content: bytes) -> None:
    """Write under another name first, so that an interruption leaves no half file."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(content)
    partial.replace(path)
