"""Reads a game or a position as people paste it, and as other programs write it."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

import chess
import chess.pgn

from engine.board.fen import parse_fen
from engine.board.notation import parse_move
from engine.board.pgn_tokens import MAX_CHARACTERS, GameText, first_game, standard_result
from engine.errors import InputError
from engine.text_files import decode_text

MAX_PLIES = 1200

_TAG_NAME = re.compile(r"[A-Za-z0-9]\w*", re.ASCII)
_USUAL_TAGS = ("FEN", "SetUp", "Variant", "WhiteElo", "BlackElo", "Annotator")
# The Free Internet Chess Server calls its other start positions wild.
_CHESS = re.compile("|standard|chess|classical|normal|fromposition|wild[0-8]a?")
_CHESS960 = re.compile("960|fischer|freestyle|wildfr")
_PLACEMENT = re.compile(r"[^\[{/]*(/\s*[1-8pnbrqk]+\s*){5}", re.IGNORECASE)


@dataclass
class ReadGame:
    board: chess.Board  # after the last move
    tags: dict[str, str] = field(default_factory=dict)  # by their names in capitals
    notices: list[str] = field(default_factory=list)
    source: GameText = field(default_factory=GameText)

    @property
    def written_tags(self) -> dict[str, str]:
        """The tags with valid names, spelt as the standard does, or else as the text does."""
        standard = {name.upper(): name for name in (*chess.pgn.TAG_ROSTER, *_USUAL_TAGS)}
        names = self.source.tag_names | standard
        tags = {names[key]: value for key, value in self.tags.items() if key in names}
        return {name: value for name, value in tags.items() if _TAG_NAME.fullmatch(name)}

    def as_game(self) -> chess.pgn.Game:
        game = chess.pgn.Game.from_board(self.board)
        for name, value in self.written_tags.items():
            if name not in ("FEN", "SetUp", "Variant"):
                game.headers[name] = value
        return game


def text_of_file(raw: bytes) -> str:
    """Return as much as `read_game` reads, and one character more if the file goes on."""
    return decode_text(raw)[: MAX_CHARACTERS + 1]


def read_game(fen: str | None, pgn: str | None, first_line: int = 1) -> ReadGame:
    """Read the first game's main line. It starts from `fen` unless it has a FEN tag."""
    if pgn is None:
        return _start({"FEN": fen or ""})
    if _PLACEMENT.match(pgn, 0, MAX_CHARACTERS):
        return _first_position(pgn[:MAX_CHARACTERS])
    game = first_game(pgn, first_line)
    if not game.words and "FEN" not in game.tags:
        raise InputError("there are no moves here")
    read = _start(game.tags if fen is None else {"FEN": fen} | game.tags)
    read.source = game
    _play_main_line(read, game)
    read.notices += ["variations are left out"] * game.has_variations
    read.notices += ["only the first game is shown"] * game.is_followed
    return read


def play(board: chess.Board, words: list[str]) -> None:
    if len(words) > MAX_PLIES:
        raise InputError(f"the game is longer than the limit of {MAX_PLIES // 2} moves")
    for word in words:
        try:
            board.push(parse_move(board, word))
        except InputError as error:
            raise InputError(f"{_next_move(board)}: {error}") from None


def _next_move(board: chess.Board) -> str:
    return f"{chess.COLOR_NAMES[board.turn].title()}'s move {board.fullmove_number}"


def _play_main_line(read: ReadGame, game: GameText) -> None:
    moves = [word.text for word in takewhile(lambda word: not word.is_null, game.words)]
    if len(moves) < len(game.words):
        play(read.board, moves)
        read.notices.append(f"{_next_move(read.board)} is a null move, so the game stops there")
    elif _may_end_in_double_forfeit(game):
        play(read.board, moves[:-1])
        _castle_or_forfeit(read, game)
    else:
        play(read.board, moves)


def _may_end_in_double_forfeit(game: GameText) -> bool:
    if game.has_result or not game.words:
        return False
    return standard_result(game.words[-1].text) == "0-0" and not game.words[-1].is_numbered


def _castle_or_forfeit(read: ReadGame, game: GameText) -> None:
    """A last `0-0` is both a way to write castling and the result of a game that both lost."""
    board = read.board
    lacks_number = board.turn == chess.WHITE and any(word.is_numbered for word in game.words)
    can_castle = any(map(board.is_kingside_castling, board.generate_castling_moves()))
    is_said = read.tags.get("RESULT") == "0-0"
    if can_castle and not lacks_number and not is_said:
        read.notices.append("the last 0-0 is read as castling, and not as a result")
        play(board, ["O-O"])
    elif not is_said:
        read.notices.append("the last 0-0 is read as a result, and not as castling")
        read.tags.setdefault("RESULT", "0-0")


def _first_position(text: str) -> ReadGame:
    """A file of FENs or EPDs has one a line, but a single one may be wrapped over several."""
    positions = [line for line in text.splitlines() if line.count("/") >= 7]
    if len(positions) < 2:
        return _start({"FEN": text})
    read = _start({"FEN": positions[0]})
    read.notices.append("only the first position is shown")
    return read


def _start(tags: dict[str, str]) -> ReadGame:
    variant = re.sub(r"\W", "", tags.get("VARIANT", "")).lower()
    is_chess960 = bool(_CHESS960.search(variant))
    if not _CHESS.fullmatch(variant) and not is_chess960:
        only = "reviews and explanations are only for standard chess and Chess960"
        raise InputError(f"{only}, not {tags['VARIANT'][:40]}")
    fen = tags.get("FEN", chess.STARTING_FEN)
    board, notices = parse_fen(fen, chess960=is_chess960 or None)
    return ReadGame(board, tags, list(notices))
