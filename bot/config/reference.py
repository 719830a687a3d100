"""`python -m bot.config.reference docs/config.md` rewrites that page's tables from the model."""

import inspect
import sys
from collections.abc import Iterator
from pathlib import Path

from bot.config.model import Config
from bot.config.rules import Rule
from bot.config.section import KeyPath, Section, subsections
from bot.config.writer import SECRET_KEYS, as_inline_yaml, spelt

MARK = "<!-- The rest is generated from the model, by `make config-reference`. -->\n"


def with_reference(page: str) -> str:
    return "\n".join(
        [page.partition(MARK)[0] + MARK, *_sections(Config, ()), *_sections(Rule, ("rules",))]
    )


def _sections(section: type[Section], path: KeyPath) -> Iterator[str]:
    inner = subsections(section)
    if rows := [_row(section, key) for key in section.model_fields if key not in inner]:
        yield f"## `{'.'.join(path)}`\n" if path else "## The top level\n"
        if section.__doc__:
            yield inspect.cleandoc(section.__doc__) + "\n"
        yield "| Key | Default | Meaning |\n|---|---|---|\n" + "".join(rows)
    for key, kind in inner.items():
        yield from _sections(kind, (*path, key))


def _row(section: type[Section], key: str) -> str:
    field = section.model_fields[key]
    is_empty = key in SECRET_KEYS or field.default in (None, "", (), {})
    default = "" if is_empty else f"`{as_inline_yaml(field.default)}`"
    formerly = [f" Formerly `{old}`." for old, new in section.old_names.items() if new == key]
    return f"| `{spelt(key)}` | {default} | {field.description}{''.join(formerly)} |\n"


if __name__ == "__main__":
    file = Path(sys.argv[1])
    file.write_text(with_reference(file.read_text()))
