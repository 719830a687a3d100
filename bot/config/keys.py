"""Tells a mistaken key from one that is merely unknown."""

from collections.abc import Iterator

from bot.config.model import Config, Section, subsections

MAX_EDITS = 2

KeyPath = tuple[str, ...]


def diagnose_key(key: str, section: type[Section]) -> str | None:
    """The fix for a key that `section` lacks, or None if it resembles nothing of ours."""
    for path in _all_keys(Config):
        if path[-1] == key:
            home = f"under `{'.'.join(path[:-1])}:`" if path[:-1] else "at the top level"
            return f"this belongs {home}; move it there"
    nearest = min(section.model_fields, key=lambda known: _edit_distance(key, known))
    if _edit_distance(key, nearest) <= MAX_EDITS:
        return f"no such key; did you mean {nearest}?"
    return None


def _all_keys(section: type[Section], path: KeyPath = ()) -> Iterator[KeyPath]:
    for key in section.model_fields:
        yield (*path, key)
    for key, inner in subsections(section).items():
        yield from _all_keys(inner, (*path, key))


def _edit_distance(typed: str, known: str) -> int:
    """Levenshtein's distance, exact up to `MAX_EDITS`."""
    if abs(len(typed) - len(known)) > MAX_EDITS:
        return MAX_EDITS + 1
    row = list(range(len(known) + 1))
    for i, letter in enumerate(typed, 1):
        above, row = row, [i]
        for j, wanted in enumerate(known, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (letter != wanted)))
    return row[-1]
