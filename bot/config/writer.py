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


def as_yaml(section: Section) -> str:
    """Secrets are left out, and a feature that is off shows only its switches."""
    return yaml.dump(
        _plain(section), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=999
    )


def as_inline_yaml(value: object) -> str:
    return yaml.dump([_plain(value)], Dumper=_Dumper, width=999).strip()[1:-1]


def _plain(value: Any) -> Any:
    if isinstance(value, Section):
        shown = dict(value) if value.is_on or not value.switches else value.switches
        return {spelt(key): _plain(getattr(value, key)) for key in shown if key not in SECRET_KEYS}
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and math.isfinite(value) and value.is_integer():
        return int(value)
    return str(value) if isinstance(value, Path) else value


class _Dumper(yaml.SafeDumper):
    """Writes a list on one line."""

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=True)


_Dumper.add_representer(list, _Dumper.represent_list)
