"""Splits the first game of a PGN text into its tags and its moves, without playing them.

python-chess skips what it does not know, so it reads the German `Sf3` and the figurine for `Nf3` as
a pawn's move. It also ends a game at a blank line, and castles on the result `0-0`. Here each word
is kept or refused, and the tests hold the moves to those that python-chess reads from clean files.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from engine.errors import InputError

MAX_CHARACTERS = 200_000

_RESPELLING = str.maketrans(
    "\u2010\u2011\u2013\u2014\u2212\u201c\u201d\u2026\ufeff\u200b", '-----"".  ', "\0\x1a"
)
# These are the signs for an advantage, an only move, an attack and the like.
_GLYPHS = r"\xb1\u2213\u221e\u2a71\u2a72\u25a1\u2191\u2192\u21c6\u2206\u203c\u2047-\u2049"
_HALF = r"1/2|\xbd|0[.,]5"
_TOKEN = re.compile(
    rf"""
    (?P<tag>
        \[ \s* (?P<name>[^\s"\]][^"\]\n]*+) \s*
        " (?P<value>(?>\\.|.)*?|.*?) " (?:\s*\]|[ \t]*$)
    )
    | (?P<open>\() | (?P<close>\))
    | (?P<castling>[0O]\ ?-\ ?[0O](?:\ ?-\ ?[0O])?(?![\w/]|[.,]5)[+\#!?]*)
    | (?P<result>
        (?![0O]-[0O](?![.,]5)) (?:{_HALF}|[01O])[Ff]? \ ?[-:]\ ? (?:{_HALF}|[01O])[Ff]*
        | 1/2 | \xbd | \* | [-+=]:[-+=] | \+-- | --\+ | =-=
    )
    | (?P<null>(?:--|Z0|0000|@@@@|null|pass)(?!\w))
    | (?P<aside>
        \{{[^}}]*\}} | ;.* | ^%.* | ```\w* | \$\d+ | e\.p\. | \d+(?![\w/-])
        | [-+=/.,!?\#~"{_GLYPHS}]+
    )
    | (?P<word>(?:(?!e\.p\.)[^\s{{}}();,.$*])+(?:\([QRBN]\))?|\S)
    """,
    re.VERBOSE | re.MULTILINE,
)
_FIRST_TAG = re.compile(r'^[ \t]*\[[^"\[\]\n]+"', re.MULTILINE)
FIRST_MOVE = re.compile(r"(?<!\S)1 ?\. ?[a-hN][1-8a-h]")
_NEXT_GAME = re.compile(rf'{FIRST_MOVE.pattern}|\[\w+ *"')
_RESULTS = {
    "1-0": re.compile(r"1F? ?[-:] ?[0O]F*|\+[-:/]-", re.IGNORECASE),
    "0-1": re.compile(r"[0O]F? ?[-:] ?1F*|-[-:/]\+", re.IGNORECASE),
    "1/2-1/2": re.compile(rf"({_HALF}|=)( ?[-:] ?({_HALF}|=))?"),
    "0-0": re.compile(r"0F? ?[-:] ?0F*|-[-:/]-", re.IGNORECASE),
}


@dataclass(frozen=True)
class Word:
    text: str
    is_numbered: bool  # whether a move number stands before it
    is_null: bool


@dataclass
class GameText:
    tags: dict[str, str] = field(default_factory=dict)  # by their names in capitals
    tag_names: dict[str, str] = field(default_factory=dict)  # as they are written
    words: list[Word] = field(default_factory=list)  # of the main line
    comments: dict[int, list[str]] = field(default_factory=dict)  # by the plies before them
    has_result: bool = False  # after its moves, as opposed to in a tag
    has_variations: bool = False
    is_followed: bool = False  # by another game


def respelled(pgn: str) -> str:
    """Put plain characters in place of a word processor's, and make all line ends alike."""
    return "\n".join(pgn.translate(_RESPELLING).splitlines())


def game_end(text: str, start: int) -> int:
    """Return where the next game begins in respelled text, or else the text's length."""
    with suppress(InputError):
        for token in _main_line(text, 1, start, start + MAX_CHARACTERS):
            if token.lastgroup == "result":
                later = _NEXT_GAME.search(text, token.end())
                return later.start() if later else len(text)
    return len(text)


def first_game(pgn: str, first_line: int = 1) -> GameText:
    """Raise `InputError` unless the first game ends within `MAX_CHARACTERS`."""
    whole = respelled(pgn[:MAX_CHARACTERS])
    text = _without_title(whole)
    first_line += whole.count("\n", 0, len(whole) - len(text))
    if len(pgn) <= MAX_CHARACTERS:
        return _gather(text, first_line)
    too_long = f"the game is longer than the limit of {MAX_CHARACTERS:,} characters"
    try:
        game = _gather(text, first_line)
    except _UnclosedError:
        raise InputError(too_long) from None
    if not game.has_result and not game.is_followed:
        raise InputError(too_long)
    return game


def standard_result(text: str) -> str:
    """Return PGN's spelling of a result, or `0-0` where both lost. Other text is unchanged."""
    return next((name for name, spelling in _RESULTS.items() if spelling.fullmatch(text)), text)


class _UnclosedError(InputError):
    """The text ends inside a comment or a variation."""


def _without_title(text: str) -> str:
    """Mail and web pages put a line or two above the tags."""
    tag = _FIRST_TAG.search(text)
    return text[tag.start() :] if tag and not FIRST_MOVE.search(text, 0, tag.start()) else text


def _gather(text: str, first_line: int) -> GameText:
    game, is_numbered = GameText(), False
    for token in _main_line(text, first_line, 0, len(text)):
        match token.lastgroup:
            case "tag" if game.words:
                game.is_followed = True
                break
            case "tag":
                value = re.sub(r'\\(["\\])', r"\1", token["value"]).strip()
                name = token["name"].strip()
                game.tags[name.upper()], game.tag_names[name.upper()] = value, name
            case "result":
                game.has_result = True
                game.tags.setdefault("RESULT", token[0])
                rest = _TOKEN.finditer(text, token.end())
                game.is_followed = any(later.lastgroup in ("tag", "word") for later in rest)
                break
            case "open":
                game.has_variations = True
            case "aside" if token[0].startswith(("{", ";")):
                game.comments.setdefault(len(game.words), []).append(token[0][1:].rstrip("}"))
            case "aside":
                is_numbered |= token[0].isdigit()
            case kind:
                game.words.append(Word(token[0], is_numbered, is_null=kind == "null"))
                is_numbered = False
    if "RESULT" in game.tags:
        game.tags["RESULT"] = standard_result(game.tags["RESULT"])
    return game


def _main_line(text: str, first_line: int, start: int, end: int) -> Iterator[re.Match[str]]:
    def line_of(token: re.Match[str]) -> int:
        return first_line + text.count("\n", start, token.start())

    depth = 0
    for token in _TOKEN.finditer(text, start, end):
        if token[0] == "{":
            raise _UnclosedError(f"the comment in line {line_of(token)} has no closing }}")
        if depth == 0 and token["close"]:
            raise InputError(f"the ) in line {line_of(token)} closes no variation")
        if token[0].startswith("[") and not token["tag"]:
            raise InputError(f'the tag in line {line_of(token)} must look like [Name "value"]')
        if depth == 0:
            yield token
        depth += bool(token["open"]) - bool(token["close"])
    if depth:
        raise _UnclosedError("a variation has no closing )")
