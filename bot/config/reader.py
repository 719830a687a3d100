"""Turns a document into the model, and collects every fault and warning with its line."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import ValidationError

from bot.config.document import Entry, Table, Value
from bot.config.keys import KeyPath, diagnose_key
from bot.config.model import Remark, Section, subsections

S = TypeVar("S", bound=Section)

_EXPECTATIONS = {
    "bool": "true or false",
    "float": "a number",
    "int": "a whole number",
    "string": "one piece of text (in quotes, if it starts with a brace or a bracket)",
    "tuple": "a list",
}


@dataclass(frozen=True, order=True)
class Finding:
    line: int
    path: KeyPath
    message: str


@dataclass
class Reader:
    faults: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    has_external_engine: bool = False

    def read(self, kind: type[S], table: Table, path: KeyPath = ()) -> S:
        """The section, with defaults in the place of faulty values."""
        entries = self._known_entries(kind, table, path)
        values = {key: self._value(kind, entry, (*path, key)) for key, entry in entries.items()}
        section, invalid = validate(kind, {k: v for k, v in values.items() if v is not None})

        def locate(remarks: Iterable[Remark]) -> list[Finding]:
            first = table.entries[0].line if table.entries else 1
            return [
                Finding(entries[key].line if key in entries else first, (*path, key), message)
                for key, message in remarks
            ]

        self.faults += locate([*invalid, *section.conflicts()])
        self.warnings += locate(section.unsupported())
        return section

    def _known_entries(self, kind: type[Section], table: Table, path: KeyPath) -> dict[str, Entry]:
        known: dict[str, Entry] = {}
        for entry in table.entries:
            key = entry.key.strip().casefold()
            if key not in kind.model_fields:
                self._unknown(kind, entry, path)
            elif key in known and not known[key].inherited:
                message = f"repeats line {known[key].line}; keep one of them"
                self.faults.append(Finding(entry.line, (*path, key), message))
            else:
                known[key] = entry
        return known

    def _unknown(self, kind: type[Section], entry: Entry, path: KeyPath) -> None:
        key, where = entry.key.casefold(), (*path, entry.key)
        if key not in kind.external_keys and (fix := diagnose_key(key, kind)):
            self.faults.append(Finding(entry.line, where, fix))
        elif {key, "*"}.intersection(kind.external_keys):
            self.has_external_engine = True
        elif entry.value is not None:
            self.warnings.append(Finding(entry.line, where, "Zeitnot has no such setting"))

    def _value(self, kind: type[Section], entry: Entry, path: KeyPath) -> Any:
        inner = subsections(kind).get(path[-1])
        if inner is None or entry.value is None:
            return _plain(entry.value)
        if isinstance(entry.value, Table):
            return self.read(inner, entry.value, path)
        self.faults.append(Finding(entry.line, path, "expected indented `key: value` lines"))
        return None


def _plain(value: Value) -> Any:
    if isinstance(value, Table):
        return {entry.key: _plain(entry.value) for entry in value.entries}
    if isinstance(value, list):
        return [_plain(item) for item in value if item is not None]
    return (value.strip() or None) if value else None


def validate(kind: type[S], values: dict[str, Any]) -> tuple[S, list[Remark]]:
    """The section made of the valid `values`, and what is wrong with the others."""
    try:
        return kind.model_validate(values), []
    except ValidationError as error:
        invalid = [
            (str(fault["loc"][0]), _reword(fault["type"], fault["msg"])) for fault in error.errors()
        ]
    valid = {key: value for key, value in values.items() if key not in dict(invalid)}
    return kind.model_validate(valid), invalid


def _reword(fault_type: str, message: str) -> str:
    if expected := _EXPECTATIONS.get(fault_type.split("_")[0]):
        return f"expected {expected}"
    return message.removeprefix("Value error, ").replace("Input should", "it must")
