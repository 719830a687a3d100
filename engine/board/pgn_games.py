"""Divides the text of a PGN file into its games, so that a fault in one spoils no other."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from engine.board.pgn_tokens import FIRST_MOVE, game_end, respelled

_TAG_NAME = re.compile(r'[ \t]*\[([^"\[\]]+)"')


class GameSource(NamedTuple):
    first_line: int
    text: str


def split_games(pgn: str) -> Iterator[GameSource]:
    for first_line, section in _sections(respelled(pgn)):
        start = 0
        while start < len(section):
            end = game_end(section, start)
            yield GameSource(first_line, section[start:end])
            first_line, start = first_line + section.count("\n", start, end), end


def _sections(pgn: str) -> Iterator[GameSource]:
    """A section starts with a block of tags. An unclosed comment cannot reach beyond it."""
    lines: list[str] = []
    names: set[str] = set()
    first_line, has_game, is_in_tags = 1, False, False
    for number, line in enumerate(pgn.split("\n"), start=1):
        # Files that were joined can have a game's first tag behind the last game's result.
        ends_in_tag = line.rstrip().endswith(('"]', '" ]', '"'))
        if tag := _TAG_NAME.match(line):
            is_after_gap = bool(lines) and not lines[-1].strip()
            if has_game and (not is_in_tags or (is_after_gap and tag[1] in names)):
                yield GameSource(first_line, "\n".join(lines))
                lines, names, first_line = [], set(), number
            names.add(tag[1])
            has_game, is_in_tags = True, ends_in_tag
        elif line.strip() and not line.startswith(("%", ";")):
            # Text above the first tags is a title, unless it has moves.
            has_game, is_in_tags = has_game or bool(FIRST_MOVE.search(line)), ends_in_tag
        lines.append(line)
    if "".join(lines).strip():
        yield GameSource(first_line, "\n".join(lines))
