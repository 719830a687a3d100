"""A line of moves with all its positions, in which pieces can be followed."""

from collections.abc import Sequence

import chess
from chess import Board, Move, Square

from engine.coach.geometry import after


class Variation:
    """`boards[i]` is the position before `moves[i]`. The attacker makes the first move."""

    def __init__(self, board: Board, moves: Sequence[Move]) -> None:
        self.moves = tuple(moves)
        self.attacker = board.turn
        self.boards = [board]
        for move in moves:
            self.boards.append(after(self.boards[-1], move))

    def __len__(self) -> int:
        return len(self.moves)

    def cut(self, plies: int) -> "Variation":
        return Variation(self.boards[0], self.moves[:plies])

    def san(self, end: int | None = None, start: int = 0) -> str:
        """Write a slice of the moves, with their numbers."""
        return self.boards[start].variation_san(self.moves[start:end])

    def victim(self, index: int) -> Square | None:
        """Return the square of the piece that a move captures, if the line has such a move."""
        if index >= len(self) or not self.boards[index].is_capture(move := self.moves[index]):
            return None
        if self.boards[index].is_en_passant(move):
            return chess.square(
                chess.square_file(move.to_square), chess.square_rank(move.from_square)
            )
        return move.to_square

    def changes_material(self, index: int) -> bool:
        return self.victim(index) is not None or bool(self.moves[index].promotion)

    def capture_of(self, square: Square, index: int) -> int | None:
        """Return the index of the move that takes the piece which is on `square` at `index`."""
        for later in range(index, len(self)):
            if self.victim(later) == square:
                return later
            move = self.moves[later]
            if self.boards[later].is_castling(move) and not self.boards[later + 1].piece_at(square):
                return None
            if move.from_square == square:
                square = move.to_square
        return None
