"""Reads a move as a person writes it."""

import re

import chess

from engine.errors import InputError

UCI_MOVE = re.compile(r"([a-h][1-8])(?!\1)[a-h][1-8][nbrq]?")


def parse_move(board: chess.Board, text: str) -> chess.Move:
    """A legal move in SAN or UCI notation. Raises `InputError` otherwise."""
    bare = text.strip().rpartition(".")[2].strip().rstrip("!?")
    # A pawn's "b2c3" must not pass for a bishop's "B2c3".
    capitalised = (
        bare if UCI_MOVE.fullmatch(bare) else bare[:1].upper() + bare[1:].replace("o", "O")
    )
    for parse, spelling in (
        (board.parse_san, bare),
        (board.parse_uci, bare.lower()),
        (board.parse_san, capitalised),
    ):
        try:
            if move := parse(spelling):
                return move
        except chess.AmbiguousMoveError:
            raise InputError(f"{bare!r} could be two moves: add the file or rank") from None
        except ValueError:
            pass
    raise InputError(f"{text[:20]!r} is not a legal move in {board.fen()}")
