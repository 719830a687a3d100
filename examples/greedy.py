"""Takes the biggest piece that it can. Try it: zeitnot demo --config examples/greedy.yml"""

import random

import chess.engine


def choose_move(board: chess.Board, limits: chess.engine.Limit) -> chess.Move:
    moves = list(board.legal_moves)
    return max(moves, key=lambda move: (board.piece_type_at(move.to_square) or 0, random.random()))
