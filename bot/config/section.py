"""The base class of each section of the settings, with the checks that it can declare."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, ClassVar, Self, TypeGuard, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field

KeyPath = tuple[str, ...]
Remark = tuple[str, str]  # a key, and what is to be said about it
OnFinding = Callable[[KeyPath, str], None]  # the same, for a key in any section
# These are new values by key, with further changes for a subsection. None stands for the default.
Changes = dict[str, Any]


def setting(default: Any, meaning: str, **bounds: Any) -> Any:
    """`meaning` is the key's line in docs/config.md, and a section's docstring is its preface."""
    return Field(default=default, description=meaning, **bounds)


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # These keys mean something only to an external engine. "*" stands for every unknown one.
    external_keys: ClassVar[tuple[str, ...]] = ()
    # This maps keys of older versions of lichess-bot to their present names.
    old_names: ClassVar[Mapping[str, str]] = {}
    # This maps keys that people write by mistake to the one that they mean, or to None.
    mistaken_keys: ClassVar[Mapping[str, str | None]] = {}
    # The feature is on if any of these keys is. With no switches, it is always on.
    switches: ClassVar[tuple[str, ...]] = ()
    # Here any unknown key is a fault, since ignoring it would change the meaning of the others.
    is_strict: ClassVar[bool] = False
    # These keys depend on the rest of the file, so the reader leaves them to its caller.
    read_later: ClassVar[tuple[str, ...]] = ()

    @property
    def given(self) -> dict[str, Any]:
        """The keys that the file sets, with their values."""
        return {key: value for key, value in self if key in self.model_fields_set}

    @property
    def shown(self) -> dict[str, Any]:
        """The keys that `zeitnot check` prints. A feature that is off shows only its switches."""
        is_whole = self.is_on or not self.switches
        return {key: value for key, value in self if is_whole or key in self.switches}

    def changed(self, changes: Changes) -> Self:
        """An engine's options keep their letter case as typed, and are matched in any case."""
        if not changes:
            return self
        values = {key.casefold(): (key, value) for key, value in self.given.items()}
        for key, change in changes.items():
            if change is None:
                values.pop(key.casefold(), None)
            elif key in subsections(type(self)):
                values[key] = key, getattr(self, key).changed(change)
            else:
                values[key.casefold()] = key, change
        return type(self)().model_copy(update=dict(values.values()))

    @property
    def is_on(self) -> bool:
        return not self.switches or any(getattr(self, switch) for switch in self.switches)

    def conflicts(self) -> Iterator[Remark]:
        """Yield the faults of values that are valid alone and impossible together."""
        yield from ()

    def caveats(self) -> Iterator[Remark]:
        """Yield a warning for each thing that the section asks for and will not get."""
        yield from ()

    def _swapped(self, least_key: str, most_key: str) -> Iterator[Remark]:
        least, most = getattr(self, least_key), getattr(self, most_key)
        if least > most:
            yield least_key, f"{least:g} is above {most_key} ({most:g}); swap them"


@cache
def subsections(section: type[Section]) -> dict[str, type[Section]]:
    kinds = {key: field.annotation for key, field in section.model_fields.items()}
    return {key: kind for key, kind in kinds.items() if _is_section(kind)}


def variations(section: type[Section]) -> dict[str, type[Section]]:
    """Return the keys that map names to sections, each of which starts as a copy of its parent."""
    kinds = {key: field.annotation for key, field in section.model_fields.items()}
    maps = {key: get_args(kind)[1] for key, kind in kinds.items() if get_origin(kind) is dict}
    return {key: kind for key, kind in maps.items() if _is_section(kind)}


def _is_section(kind: object) -> TypeGuard[type[Section]]:
    return isinstance(kind, type) and issubclass(kind, Section)
