"""A board that follows the server's full list of moves."""

from contextlib import suppress

import chess

import engine
from bot.lichess.events import STANDARD_START
from bot.lichess.variants import Variant


def starting_board(variant: Variant, initial_fen: str) -> chess.Board:
    """From Position gets a Chess960 board only if it needs one, which some engines refuse."""
    fen = variant.board.starting_fen if initial_fen == STANDARD_START else initial_fen
    if not variant.has_usual_rules:
        return variant.board(fen)
    with suppress(engine.PositionError):
        board = engine.parse_fen(fen).board
        board.chess960 |= variant.key == "chess960"
        return board
    # The engine will refuse this position, but the game has begun and the fallback can play it.
    return chess.Board(fen, chess960=True)


class SyncedBoard:
    def __init__(self, board: chess.Board) -> None:
        self.board = board
        self._spelt: list[str] = []

    def follow(self, moves: str, may_diverge: bool) -> None:
        """Make the board show `moves`. On a `ValueError` it stays as it was."""
        spelt_before, before = self._spelt.copy(), self.board.move_stack.copy()
        try:
            self._replay(moves.split())
            common = min(len(before), len(self.board.move_stack))
            if not may_diverge and before[:common] != self.board.move_stack[:common]:
                raise ValueError("the move list neither continues nor shortens ours")
        except ValueError:
            self._replay(spelt_before)
            raise

    def _replay(self, spelt: list[str]) -> None:
        while self._spelt != spelt[: len(self._spelt)]:
            self._spelt.pop()
            self.board.pop()
        for uci in spelt[len(self._spelt) :]:
            # This reads both spellings of castling.
            if not (move := self.board.parse_uci(uci)):
                raise ValueError("a null move")
            self.board.push(move)
            self._spelt.append(uci)
