import random
import struct
import subprocess
import sys

import chess
import chess.polyglot

from engine import Engine, Limits, parse_fen
from engine.variants import VARIANTS

OTHER_VARIANTS = list(VARIANTS)[1:]
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


def board_after(fen, moves=""):
    board = parse_fen(fen).board
    for move in moves.split():
        board.push_uci(move)
    return board


def is_over(board):
    """With the draws that Lichess claims for a bot."""
    return board.is_game_over() or board.is_fifty_moves() or board.is_repetition()


def search_fen(fen, moves="", engine=None, **limits):
    return (engine or Engine(hash_mb=2)).search(board_after(fen, moves), Limits(**limits))


def random_game(seed, max_plies=300):
    """Yields one board after each move. Odd seeds are Chess960; rare moves are favoured."""
    rng = random.Random(seed)
    board = chess.Board.from_chess960_pos(rng.randrange(960)) if seed % 2 else chess.Board()
    yield board
    while board.ply() < max_plies and (moves := list(board.legal_moves)):
        rare = [move for move in moves if board.is_castling(move) or board.is_en_passant(move)]
        if rare and rng.random() < 0.5:
            moves = rare
        elif board.ply() > 4 and rng.random() < 0.2:
            last = board.move_stack[-2]
            moves = [m for m in moves if m == chess.Move(last.to_square, last.from_square)] or moves
        board.push(rng.choice(moves))
        yield board


def random_variant_game(variant, seed, max_plies=250):
    """Yields one board after each move. Rare moves, captures and repetitions are favoured."""
    rng, board = random.Random(seed), VARIANTS[variant].board()
    yield board
    while board.ply() < max_plies and (moves := list(board.legal_moves)):
        rare = [m for m in moves if m.promotion or board.is_castling(m) or board.is_en_passant(m)]
        if rare and rng.random() < 0.5:
            moves = rare
        elif board.ply() > 4 and rng.random() < 0.15:
            last = board.move_stack[-2]
            moves = [m for m in moves if m == chess.Move(last.to_square, last.from_square)] or moves
        elif rng.random() < 0.3:
            moves = [m for m in moves if board.pawns >> m.from_square & 1] or moves
        board.push(rng.choice(moves))
        yield board


def zeitnot(*arguments, **options):
    command = [sys.executable, "-m", "bot", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def entry(board, uci, weight):
    """Of a Polyglot book."""
    move = chess.Move.from_uci(uci)
    code = move.from_square << 6 | move.to_square
    return struct.pack(">QHHI", chess.polyglot.zobrist_hash(board), code, weight, 0)
