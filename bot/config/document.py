"""A YAML file as a tree of text, with the line of each key.

Scalars stay text, so that the model decides what they are: a user may be called `No` or `007`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from bot.common.errors import SetupError
from engine.text_files import decode_text

MAX_BYTES = 256 * 1024
MAX_DEPTH = 20
MAX_VALUES = 50_000

_NULL = "tag:yaml.org,2002:null"
_MERGE = "tag:yaml.org,2002:merge"


@dataclass(frozen=True)
class Entry:
    key: str
    line: int
    value: "Value"
    inherited: bool = False  # through YAML's `<<`, so that a later entry may replace it


@dataclass(frozen=True)
class Block:
    """A mapping in the order of the file, repeated keys included."""

    entries: tuple[Entry, ...] = ()


Value = str | list["Value"] | Block | None


def read_text(path: Path) -> str:
    """Read a small text file in UTF-8, UTF-16 or Windows' Western encoding."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}") from None
    if len(raw) > MAX_BYTES:
        raise SetupError(f"{path} is larger than {MAX_BYTES // 1024} KB; is it the right file?")
    return decode_text(raw)


def read_document(path: Path) -> Block:
    # Text copied from a web page has no-break spaces.
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    try:
        _check_nesting(text)
        root = yaml.compose(text, yaml.SafeLoader)
        value = _Converter().convert(root) if root else None
    except yaml.YAMLError as error:
        line, problem = _explain(error, text)
        raise SetupError(f"{path}, line {line}: {problem}") from None
    if not isinstance(value, Block | None):
        raise SetupError(f"{path}, line 1: expected settings in the form `key: value`")
    return value or Block()


def _explain(error: yaml.YAMLError, text: str) -> tuple[int, str]:
    """Return the line and the problem. PyYAML's own text quotes a line that may hold the token."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        line = error.problem_mark.line + 1
        if "'\\t'" in str(error.problem):
            return line, "YAML does not allow a tab here; use spaces"
        if "expected <block end>, but found '<block" in str(error.problem):
            return line, "this line is not indented like the others of its section"
        # An unknown alias or tag is quoted as it was typed.
        problem = "an unknown *alias" if "undefined" in str(error.problem) else error.problem
        return line, f"this is not valid YAML: {problem}"
    position = error.position if isinstance(error, yaml.reader.ReaderError) else 0
    return text.count("\n", 0, position) + 1, "remove the control character"


def _too_much(problem: str, mark: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _events(text: str) -> Iterator[yaml.Event]:
    loader = yaml.SafeLoader(text)
    try:
        yield from iter(loader.get_event, None)
    # PyYAML lets these through, for an escape such as "\U99999999".
    except (ValueError, OverflowError):
        raise _too_much("a number or an escape is out of range", loader.get_mark()) from None


def _check_nesting(text: str) -> None:
    """Composing is recursive and slows down with depth, so deep nesting is refused first."""
    depth = 0
    for event in _events(text):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _too_much(f"nested more than {MAX_DEPTH} deep", event.start_mark)


class _Converter:
    """It counts the values, since aliases let a short file stand for an endless one."""

    def __init__(self) -> None:
        self._values = 0

    def convert(self, node: yaml.Node, depth: int = 0) -> Value:
        self._values += 1
        if self._values > MAX_VALUES or depth > MAX_DEPTH:
            raise _too_much("it holds too many values, or refers to itself", node.start_mark)
        if isinstance(node, yaml.MappingNode):
            return self._block(node, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(item, depth + 1) for item in node.value]
        return None if node.tag == _NULL else str(node.value)

    def _block(self, node: yaml.MappingNode, depth: int) -> Block:
        inherited: list[Entry] = []
        own: list[Entry] = []
        for key, value_node in node.value:
            value = self.convert(value_node, depth)
            if key.tag == _MERGE and isinstance(value, Block):
                inherited += [Entry(e.key, e.line, e.value, inherited=True) for e in value.entries]
            else:
                name = key.value if isinstance(key, yaml.ScalarNode) else "?"
                own.append(Entry(name, key.start_mark.line + 1, value))
        return Block((*inherited, *own))
