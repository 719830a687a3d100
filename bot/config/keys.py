"""Tells a mistaken key, which stops the start, from one that is merely unknown or harmless."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bot.config.document import Block
from bot.config.model import Config
from bot.config.reader import WHILE_OFF, Reader, UnknownKey
from bot.config.section import KeyPath, Section, subsections

MAX_EDITS = 2
# Two edits turn a short key into any other word.
LONGEST_SHORT_KEY = 5
NO_SUCH_SETTING = "Zeitnot has no such setting"


# BotLi is another bridge to Lichess. These keys are from its old layout and from its new one.
_BOTLI_KEYS = {
    "books",
    "bot_modes",
    "bullet_with_increment_only",
    "engines",
    "human_modes",
    "messages",
    "move_overhead_multiplier",
    "offer_draw",
    "opening_books",
    "types",
}
# Fewer than this may come from a fork of lichess-bot, or be left after a move from BotLi.
_ENOUGH_BOTLI_KEYS = 3

BOTLI_ADVICE = (
    "is a BotLi config, and Zeitnot reads lichess-bot's keys. Write a new file with"
    " `zeitnot init --config FILE`; docs/from-lichess-bot.md translates BotLi's keys"
)


def is_botli(unknown_keys: Iterable[UnknownKey]) -> bool:
    return len(_BOTLI_KEYS & {unknown.key for unknown in unknown_keys}) >= _ENOUGH_BOTLI_KEYS


class Diagnosis(NamedTuple):
    message: str
    is_fault: bool = False


def diagnose_key(unknown: UnknownKey, config: Config, names_engine: bool) -> Diagnosis | None:
    """Return None for an option of an external engine, which the file has if `names_engine`."""
    section, is_external = unknown.section, config.runs_external_engine
    known = [key for key in section.model_fields if is_external or key not in section.external_keys]
    if section.is_strict:
        found = _mistaken(unknown) or _misspelt(unknown, known)
        return Diagnosis(found.message if found else f"no such key; use {', '.join(known)}", True)
    if unknown.key in section.external_keys:
        return Diagnosis(NO_SUCH_SETTING) if is_external and unknown.entry.value else None
    is_option = "*" in section.external_keys
    if is_option:
        found = None if is_external else _misspelt(unknown, known)
    else:
        found = _mistaken(unknown) or _misplaced(unknown, config) or _misspelt(unknown, known)
    if not found or not found.is_fault:
        return found or (None if is_option else Diagnosis(NO_SUCH_SETTING))
    if not _is_on(config, unknown.path):
        return Diagnosis(f"{found.message} {WHILE_OFF}")
    is_unused = names_engine and not is_external and section.external_keys
    if is_unused and not _is_surely_ours(unknown, known):
        return Diagnosis(f"{found.message} (ignored, as a setting of the external engine)")
    return found


def _is_surely_ours(unknown: UnknownKey, known: list[str]) -> bool:
    """Forks of lichess-bot add keys of any name beside those that set up their engine."""
    if "*" in unknown.section.external_keys:
        return False
    is_slip = any(_edit_distance(unknown.key, key) == 1 for key in known)
    return is_slip or unknown.key in subsections(Config)


def _mistaken(unknown: UnknownKey) -> Diagnosis | None:
    """Recognise a key of another section or program, typed for one that has its meaning."""
    if unknown.key not in unknown.section.mistaken_keys:
        return None
    if meant := unknown.section.mistaken_keys[unknown.key]:
        return Diagnosis(f"no such key here; did you mean {meant}?", bool(_homes(unknown.key)))
    return Diagnosis(NO_SUCH_SETTING)


def _misplaced(unknown: UnknownKey, config: Config) -> Diagnosis | None:
    homes, here = _homes(unknown.key), unknown.path
    if len(homes) > 1:
        # A name as common as `enabled` is ours only if one step of indentation would place it.
        homes = [home for home in homes if here == home[:-1] or home == here[:-1]]
    if not homes:
        return None
    is_external = config.runs_external_engine
    if not is_external and all(unknown.key in _sections()[home].external_keys for home in homes):
        return Diagnosis("this is a setting of an external engine, so it is ignored")
    places = (f"under `{'.'.join(home)}:`" if home else "at the top level" for home in homes)
    fix = f"this belongs {' or '.join(places)}; move it there"
    if unknown.key == "go_commands" or unknown.key in _sections()[homes[0]].external_keys:
        return Diagnosis(fix, is_fault=is_external)
    if all(_is_for_what_is_off(unknown, home, config) for home in homes):
        return Diagnosis(f"{fix} {WHILE_OFF}")
    if all(_changes_nothing(unknown, home, config) for home in homes):
        return Diagnosis(f"{fix} (harmless, since its value is in effect anyway)")
    return Diagnosis(fix, is_fault=True)


def _is_for_what_is_off(unknown: UnknownKey, home: KeyPath, config: Config) -> bool:
    if isinstance(value := _value_at(home, unknown), Section):
        is_group = type(value).model_fields.keys() == subsections(type(value)).keys()
        return not any(inner.is_on for _, inner in value) if is_group else not value.is_on
    if unknown.key.startswith("pgn_"):
        return config.pgn_directory is None
    return not _is_on(config, home) and unknown.key not in _sections()[home].switches


def _changes_nothing(unknown: UnknownKey, home: KeyPath, config: Config) -> bool:
    *_, section = _sections_along(config, home)
    in_effect: object = getattr(section, _field_of(home, unknown))
    return _value_at(home, unknown) == in_effect


def _value_at(home: KeyPath, unknown: UnknownKey) -> object:
    """Return what the key would set in the section `home`, or None for a faulty value."""
    reader = Reader(Path())
    section = reader.read(_sections()[home], Block((unknown.entry,)), home)
    return None if reader.faults else getattr(section, _field_of(home, unknown))


def _field_of(home: KeyPath, unknown: UnknownKey) -> str:
    return _sections()[home].old_names.get(unknown.key, unknown.key)


def _misspelt(unknown: UnknownKey, keys: list[str]) -> Diagnosis | None:
    """Suggest the nearest known key, unless the file has that key as well."""
    key, section = unknown.key, unknown.section
    opposites = (key.replace("min_", "max_"), key.replace("max_", "min_"))
    near = {
        known: distance
        for known in (*keys, *section.old_names)
        if known not in unknown.beside and known not in opposites
        if (distance := _edit_distance(key, known)) <= _edits_allowed(known)
    }
    if not near:
        return None
    return Diagnosis(f"no such key; did you mean {min(near, key=near.__getitem__)}?", is_fault=True)


def _edits_allowed(known: str) -> int:
    return 1 if len(known) <= LONGEST_SHORT_KEY else MAX_EDITS


def _is_on(config: Config, path: KeyPath) -> bool:
    return all(section.is_on for section in _sections_along(config, path))


def _sections_along(section: Section, path: KeyPath) -> Iterator[Section]:
    yield section
    if path and path[0] in subsections(type(section)):
        yield from _sections_along(getattr(section, path[0]), path[1:])


def _homes(key: str) -> list[KeyPath]:
    return [
        path
        for path, section in _sections().items()
        if key in (*section.model_fields, *section.old_names, *section.external_keys)
    ]


@cache
def _sections(section: type[Section] = Config, path: KeyPath = ()) -> dict[KeyPath, type[Section]]:
    found = {path: section}
    for key, inner in subsections(section).items():
        found |= _sections(inner, (*path, key))
    return found


def _edit_distance(typed: str, known: str) -> int:
    """Return Levenshtein's distance, which is exact up to `MAX_EDITS`."""
    if abs(len(typed) - len(known)) > MAX_EDITS:
        return MAX_EDITS + 1
    row = list(range(len(known) + 1))
    for i, letter in enumerate(typed, 1):
        above, row = row, [i]
        for j, wanted in enumerate(known, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (letter != wanted)))
    return row[-1]
