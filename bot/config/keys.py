"""Tells a mistaken key from one that is merely unknown."""

from collections.abc import Iterator

from bot.config.model import Config
from bot.config.section import KeyPath, Section, subsections

MAX_EDITS = 2


def diagnose_key(key: str, section: type[Section], path: KeyPath) -> str | None:
    """The fix for a key that the section at `path` lacks, or None if it resembles none of ours."""
    homes = [known[:-1] for known in _all_keys(Config) if known[-1] == key]
    # An external engine may well have an option that is called like a key of ours.
    if homes and "*" not in section.external_keys:
        home = max(homes, key=lambda home: len(set(home) & set(path)))
        place = f"under `{'.'.join(home)}:`" if home else "at the top level"
        return f"this belongs {place}; move it there"
    known_here = [*section.model_fields, *section.old_names, *section.external_keys]
    nearest = min(known_here, key=lambda known: _edit_distance(key, known))
    if nearest != "*" and _edit_distance(key, nearest) <= MAX_EDITS:
        return f"no such key; did you mean {nearest}?"
    return None


def _all_keys(section: type[Section], path: KeyPath = ()) -> Iterator[KeyPath]:
    for key in (*section.model_fields, *section.old_names, *section.external_keys):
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
