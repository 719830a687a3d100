"""The base class of each section of the settings, with the checks that it can declare."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, TypeGuard, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field

KeyPath = tuple[str, ...]
Remark = tuple[str, str]  # a key, and what is to be said about it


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
