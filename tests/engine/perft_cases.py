"""`python -m tests.engine.perft_cases` writes perft.epd, with python-chess as the oracle.

The positions come from seeded random games, and are picked for the rules that are easy to get
wrong. The counts are stored because finding and counting them takes minutes.
"""

from itertools import count
from pathlib import Path

import chess

from tests.engine.helpers import random_game

PERFT_CASES = Path(__file__).with_name("perft.epd")
CASES_PER_THEME = 5
# The count goes one ply deeper as long as it is below this.
ENOUGH_LEAVES = 10_000


def castles_through_attack(board):
    """The side to move has a castling right and an empty path, but may not castle."""
    alone = board.copy(stack=False)
    for square in chess.SquareSet(board.occupied_co[not board.turn] & ~board.kings):
        if chess.square_rank(square) not in (0, 7):
            alone.remove_piece_at(square)
    return any(alone.generate_castling_moves()) and not any(board.generate_castling_moves())


def has_promotion(board, is_capture):
    moves = board.generate_legal_moves(board.pawns, chess.BB_BACKRANKS)
    return any(board.is_capture(move) == is_capture for move in moves)


THEMES = {
    "castling": lambda board: any(board.generate_castling_moves()),
    "castling on both sides": lambda board: len(list(board.generate_castling_moves())) == 2,
    "castling through an attack": castles_through_attack,
    "en passant": lambda board: board.has_legal_en_passant(),
    "en passant out of check": lambda board: board.has_legal_en_passant() and board.is_check(),
    "illegal en passant": lambda board: (
        board.has_pseudo_legal_en_passant() and not board.has_legal_en_passant()
    ),
    "promotion": lambda board: has_promotion(board, is_capture=False),
    "promotion by a capture": lambda board: has_promotion(board, is_capture=True),
    "promotion out of check": lambda board: board.is_check() and has_promotion(board, True),
    "double check": lambda board: len(board.checkers()) == 2 and not board.is_checkmate(),
}


def oracle_perft(board, depth):
    if depth == 1:
        return board.legal_moves.count()
    leaves = 0
    for move in board.legal_moves:
        board.push(move)
        leaves += oracle_perft(board, depth - 1)
        board.pop()
    return leaves


def find_positions(chess960):
    """Return the positions for each theme, with at most one from any game."""
    found = {theme: [] for theme in THEMES}
    seeds = count(int(chess960), 2)
    while wanted := [theme for theme in THEMES if len(found[theme]) < CASES_PER_THEME]:
        for board in random_game(next(seeds), 120):
            if theme := next((theme for theme in wanted if THEMES[theme](board)), None):
                found[theme].append(board.copy(stack=False))
                break
    return found


def epd_line(board, theme):
    counts = []
    while not counts or (counts[-1] < ENOUGH_LEAVES and len(counts) < 6):
        counts.append(oracle_perft(board, len(counts) + 1))
    fen = board.fen(shredder=board.chess960, en_passant="fen")
    depths = "".join(f" ;D{depth} {leaves}" for depth, leaves in enumerate(counts, start=1))
    return f'{fen} ;id "{theme}"{depths}\n'


if __name__ == "__main__":
    PERFT_CASES.write_text(
        "".join(
            epd_line(board, theme)
            for chess960 in (False, True)
            for theme, boards in find_positions(chess960).items()
            for board in boards
        )
    )
