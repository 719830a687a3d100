"""Settings as YAML that reads back the same."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from bot.config.section import Section

SECRET_KEYS = ("token", "secret")
# The model's keys are in lower case, but people usually write these ones otherwise.
_SPELLINGS = {"hash": "Hash", "threads": "Threads", "syzygypath": "SyzygyPath"}


def spelt(key: str) -> str:
    return _SPELLINGS.get(key, key)


def as_yaml(section: Section | Mapping[str, Section]) -> str:
    """Secrets are left out."""
    return yaml.dump(
        _plain(section), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=999
    )


def as_inline_yaml(value: object) -> str:
    return yaml.safe_dump([_plain(value)], default_flow_style=True, width=999).strip()[1:-1]


def _plain(value: Any) -> Any:
    if isinstance(value, Section):
        return _plain({key: inner for key, inner in value.shown.items() if key not in SECRET_KEYS})
    if isinstance(value, Mapping):
        return {spelt(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, tuple | frozenset):
        return [_plain(item) for item in (value if isinstance(value, tuple) else sorted(value))]
    if isinstance(value, float) and math.isfinite(value) and value.is_integer():
        return int(value)
    return str(value) if isinstance(value, Path) else value


class _Dumper(yaml.SafeDumper):
    """Writes a list of plain values on one line."""

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        is_plain = not any(isinstance(item, dict) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=is_plain)


_Dumper.add_representer(list, _Dumper.represent_list)
