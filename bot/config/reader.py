"""Turns a document into the model, and collects every fault and warning with its line."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from bot.config.document import Block, Entry, Value
from bot.config.section import Changes, KeyPath, OnFinding, Remark, Section, subsections, variations

S = TypeVar("S", bound=Section)

WHILE_OFF = "(harmless while this feature is off)"

_EXPECTATIONS = {
    "bool": "true or false",
    "dict": "indented `key: value` lines",
    "float": "a number",
    "int": "a whole number",
    "path": "a path",
    "string": "one piece of text (in quotes, if it starts with a brace or a bracket)",
    "tuple": "a list",
}


@dataclass(frozen=True, order=True)
class Finding:
    line: int
    # The path is not compared, so that a fault which an override inherits is reported once.
    path: KeyPath = field(compare=False)
    key: str
    message: str


@dataclass(frozen=True)
class UnknownKey:
    """It is judged only once the whole file is read, since other sections bear on it."""

    entry: Entry
    section: type[Section]
    path: KeyPath
    beside: frozenset[str]  # the keys that its section has in the file

    @property
    def key(self) -> str:
        return _key_of(self.entry)


@dataclass
class Reader:
    folder: Path  # the file's, where paths are looked for first
    faults: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    unknown_keys: list[UnknownKey] = field(default_factory=list)
    names_engine: bool = False  # whether a key such as `dir` sets up an external engine
    set_aside: dict[KeyPath, Entry] = field(default_factory=dict)  # the keys of `read_later`
    lines: dict[KeyPath, int] = field(default_factory=lambda: {(): 1})

    def read(self, kind: type[S], block: Block, path: KeyPath = ()) -> S:
        """Return the section, with defaults in the place of faulty values."""
        faults_before, entries = len(self.faults), self._known_entries(kind, block, path)
        values = {key: self._value(kind, entries, (*path, key)) for key in entries}
        given = {key: value for key, value in values.items() if value is not None}
        section, invalid = validate(kind, given, self.folder)
        self.faults += self.locate(path, [*invalid, *section.conflicts()])
        if section.is_on:
            self.warnings += self.locate(path, section.caveats())
        elif not any(key in kind.switches for key, _ in invalid):
            self.warnings += map(_excused, self.faults[faults_before:])
            del self.faults[faults_before:]
        return section

    def read_changes(self, kind: type[Section], block: Block, path: KeyPath) -> Changes:
        """Return the valid values. Conflicts are not looked for, since they depend on the rest."""
        entries, inner = self._known_entries(kind, block, path), subsections(kind)
        changes: Changes = {
            key: self.read_changes(inner[key], self.block_of(entry, path), (*path, key))
            for key, entry in entries.items()
            if key in inner and entry.value
        }
        values = {
            key: self._plain(entries[key].value, (*path, key))
            for key in entries
            if key not in changes
        }
        given = {key: value for key, value in values.items() if value is not None}
        section, invalid = validate(kind, given, self.folder)
        self.faults += self.locate(path, invalid)
        return changes | dict.fromkeys(key for key in values if key not in given) | section.given

    def add(self, findings: list[Finding]) -> OnFinding:
        """Return a function that adds to `faults` or `warnings`, for a key in any section."""
        return lambda keys, message: findings.extend(self.locate(keys[:-1], [(keys[-1], message)]))

    def locate(self, path: KeyPath, remarks: Iterable[Remark]) -> list[Finding]:
        """A key that the file leaves out is placed on its section's line."""
        return [
            Finding(self.lines.get((*path, key)) or self.lines.get(path, 1), path, key, message)
            for key, message in remarks
        ]

    def _known_entries(self, kind: type[Section], block: Block, path: KeyPath) -> dict[str, Entry]:
        known: dict[str, Entry] = {}
        beside = frozenset(map(_key_of, block.entries))
        for entry in block.entries:
            key = _key_of(entry)
            self.names_engine |= key in kind.external_keys
            if key not in kind.model_fields and key not in kind.old_names:
                self.unknown_keys.append(UnknownKey(entry, kind, path, beside))
                if "*" not in kind.external_keys:
                    continue
            if key in known and not known[key].inherited:
                self._repeated(entry, known[key], path)
            else:
                known[key] = entry
        for old in known.keys() & kind.old_names:
            entry, new = known.pop(old), kind.old_names[old]
            if new not in known or known[new].inherited:
                known[new] = entry
        self.lines |= {(*path, key): entry.line for key, entry in known.items()}
        self.set_aside |= {(*path, key): known.pop(key) for key in kind.read_later if key in known}
        return {
            key if key in kind.model_fields else entry.key.strip(): entry
            for key, entry in known.items()
        }

    def _repeated(self, entry: Entry, first: Entry, path: KeyPath) -> None:
        message = f"repeats line {first.line}; keep one of them"
        self.faults.append(Finding(entry.line, path, entry.key, message))

    def _value(self, kind: type[Section], entries: dict[str, Entry], path: KeyPath) -> Any:
        key = path[-1]
        if inner := subsections(kind).get(key):
            return self.read(inner, self.block_of(entries[key], path[:-1]), path)
        if key in variations(kind):
            named = self._distinct(self.block_of(entries[key], path[:-1]), path)
            return {entry.key: self._variation(kind, entries, entry, path) for entry in named}
        return self._plain(entries[key].value, path)

    def _variation(
        self, parent: type[Section], inherited: dict[str, Entry], named: Entry, path: KeyPath
    ) -> Section:
        kind, here = variations(parent)[path[-1]], (*path, named.key)
        fixed = parent.model_fields.keys() - kind.model_fields.keys()
        self.lines[here] = named.line
        entries = [
            Entry(key, entry.line, entry.value, inherited=True)
            for key, entry in inherited.items()
            if key not in fixed
        ]
        for entry in self.block_of(named, path).entries:
            if entry.key.casefold() in fixed:
                message = "an override cannot change this, so it is ignored here"
                self.warnings.append(Finding(entry.line, here, entry.key, message))
            else:
                entries.append(entry)
        return self.read(kind, Block(tuple(entries)), here)

    def block_of(self, entry: Entry, path: KeyPath) -> Block:
        if isinstance(entry.value, Block):
            return entry.value
        if entry.value:
            message = f"expected {_EXPECTATIONS['dict']}"
            self.faults.append(Finding(entry.line, path, entry.key, message))
        return Block()

    def _distinct(self, block: Block, path: KeyPath) -> Iterable[Entry]:
        seen: dict[str, Entry] = {}
        for entry in block.entries:
            if (first := seen.get(entry.key.casefold())) and not first.inherited:
                self._repeated(entry, first, path)
            else:
                seen[entry.key.casefold()] = entry
        return seen.values()

    def _plain(self, value: Value, path: KeyPath) -> Any:
        if isinstance(value, Block):
            pairs = ((e.key, self._plain(e.value, path)) for e in self._distinct(value, path))
            if path[-1] == "engine_options":  # Here a key without a value is a flag.
                return {key: inner or "" for key, inner in pairs} or None
            return {key: inner for key, inner in pairs if inner is not None} or None
        if isinstance(value, list):
            items = (self._plain(item, path) for item in value)
            return [item for item in items if item is not None]
        return (value.strip() or None) if value else None


def _key_of(entry: Entry) -> str:
    return entry.key.strip().casefold()


def _excused(fault: Finding) -> Finding:
    return replace(fault, message=f"{fault.message} {WHILE_OFF}")


def validate(
    kind: type[S], values: dict[str, Any], folder: Path | None = None
) -> tuple[S, list[Remark]]:
    """Return the section that the valid `values` make, and what is wrong with the others."""
    try:
        return kind.model_validate(values, context=folder), []
    except ValidationError as error:
        invalid = [
            (str(fault["loc"][0]), _reword(fault["type"], fault["msg"])) for fault in error.errors()
        ]
    faulty = dict(invalid)
    valid = {key: value for key, value in values.items() if key not in faulty}
    return kind.model_validate(valid, context=folder), invalid


def _reword(fault_type: str, message: str) -> str:
    if expected := _EXPECTATIONS.get(fault_type.split("_")[0]):
        return f"expected {expected}"
    return message.removeprefix("Value error, ").replace("Input should", "it must")
