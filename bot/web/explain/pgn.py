"""Reads a game as people paste it.

python-chess skips what it does not know, so it reads the German `Sf3` and the figurine for `Nf3` as
a pawn's move, and it ends a game at a blank line. Here each word is understood or refused.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import chess

import engine
from engine import InputError

MAX_CHARACTERS = 200_000
MAX_PLIES = 1200

_VARIANTS = {"", "standard", "chess", "classical", "normal", "fromposition"}
_CHESS960 = re.compile("960|fischer|freestyle")
_FIGURINES = "\u2654\u2655\u2656\u2657\u2658\u265a\u265b\u265c\u265d\u265e"
_RESPELLING = str.maketrans(
    _FIGURINES + "\u2010\u2011\u2013\u2014\u2212\xd7\u201c\u201d\u2026\ufeff\u200b",
    'KQRBNKQRBN-----x"".  ',
    "\u2659\u265f\0\x1a",
)
_TOKEN = re.compile(
    r"""
    (?P<tag>\[\s*(?P<name>\w+)\s+"(?P<value>.{0,1000}?)"\s*\])
    | (?P<open>\() | (?P<close>\))
    | (?P<result>1-0|0-1|1/2-1/2|\xbd-\xbd|\*)
    | (?P<aside>
        \{[^}]*\} | ;.* | ^%.* | ```\w* | \$\d+ | e\.p\.
        | \d+(?![\w/-]) | (?!--)[-+=/.,!?\xb1\u2213\u221e\u2a71\u2a72"]+
    )
    | (?P<word>(?:(?!e\.p\.)[^\s{}();,.$])+|\S)
    """,
    re.VERBOSE | re.MULTILINE,
)
_FIRST_TAG = re.compile(r'^[ \t]*\[\w+ +"', re.MULTILINE)
_FIRST_MOVE = re.compile(r"(?<!\S)1 ?\. ?[a-hN][1-8a-h]")
_PLACEMENT = re.compile(r"[^\[{/]*(/\s*[1-8pnbrqk]+\s*){5}", re.IGNORECASE)


@dataclass
class Study:
    board: chess.Board  # after the last move
    tags: dict[str, str] = field(default_factory=dict)  # by their names in capitals
    notices: list[str] = field(default_factory=list)


def read_study(fen: str | None, pgn: str | None) -> Study:
    """The first game's main line, from `fen` if it names no position. Raises `InputError`."""
    if len(pgn or "") > MAX_CHARACTERS:
        raise InputError(f"the text is longer than the limit of {MAX_CHARACTERS:,} characters")
    if pgn is None:
        return _start({"FEN": fen or ""})
    if _PLACEMENT.match(pgn):
        return _start({"FEN": pgn})
    text = _without_title("\n".join(pgn.translate(_RESPELLING).splitlines()))
    tags, words, notices = _first_game(text)
    if not words and "FEN" not in tags:
        raise InputError("there are no moves here")
    study = _start(tags if fen is None else {"FEN": fen} | tags)
    play(study.board, words)
    study.notices += notices
    return study


def play(board: chess.Board, words: list[str]) -> None:
    if len(words) > MAX_PLIES:
        raise InputError(f"the game is longer than the limit of {MAX_PLIES // 2} moves")
    for word in words:
        try:
            board.push(engine.parse_move(board, word))
        except InputError as error:
            side = chess.COLOR_NAMES[board.turn].title()
            raise InputError(f"{side}'s move {board.fullmove_number}: {error}") from None


def _without_title(text: str) -> str:
    """Mail and web pages put a line or two above the tags."""
    tag = _FIRST_TAG.search(text)
    return text[tag.start() :] if tag and not _FIRST_MOVE.search(text, 0, tag.start()) else text


def _first_game(text: str) -> tuple[dict[str, str], list[str], list[str]]:
    """Its tags, its moves, and what was left out."""
    tags: dict[str, str] = {}
    words: list[str] = []
    notices: list[str] = []
    has_ended = False
    for token in _main_line(text):
        if (token["tag"] and words) or (has_ended and (token["tag"] or token["word"])):
            return tags, words, [*notices, "only the first game is shown"]
        if token["tag"]:
            tags[token["name"].upper()] = re.sub(r"\\(.)", r"\1", token["value"]).strip()
        elif token["result"]:
            has_ended = True
            tags.setdefault("RESULT", token["result"])
        elif token["open"]:
            notices = ["variations are left out"]
        else:
            words.append(token["word"])
    return tags, words, notices


def _main_line(text: str) -> Iterator[re.Match[str]]:
    depth = 0
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            raise InputError(f"the comment in line {_line_of(token)} has no closing }}")
        if depth == 0 and token["close"]:
            raise InputError(f"the ) in line {_line_of(token)} closes no variation")
        if token[0].startswith("[") and not token["tag"]:
            raise InputError(f'the tag in line {_line_of(token)} must look like [Name "value"]')
        if depth == 0 and not token["aside"]:
            yield token
        depth += bool(token["open"]) - bool(token["close"])
    if depth:
        raise InputError("a variation has no closing )")


def _line_of(token: re.Match[str]) -> int:
    return token.string.count("\n", 0, token.start()) + 1


def _start(tags: dict[str, str]) -> Study:
    variant = re.sub(r"\W", "", tags.get("VARIANT", "")).lower()
    is_chess960 = bool(_CHESS960.search(variant))
    if variant not in _VARIANTS and not is_chess960:
        raise InputError(f"the engine plays chess and Chess960, not {tags['VARIANT'][:40]}")
    fen = tags.get("FEN", chess.STARTING_FEN)
    board, notices = engine.parse_fen(fen, chess960=is_chess960 or None)
    return Study(board, tags, list(notices))
