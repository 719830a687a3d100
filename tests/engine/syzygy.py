"""Solves every ending of three pieces, and writes it as Syzygy files that python-chess reads.

White has a king and one piece, and Black a bare king. Every array of positions is indexed by the
squares of [White's piece, White's king, Black's king]. The files use the format's simplest form:
each value is a symbol of its own with an 8-bit code, so nothing is compressed.
"""

import struct

import chess
import numpy as np

WIN, DRAW, LOSS = 4, 2, 0
BLACK_KING = 8 + chess.KING
# A block has 2**6 bytes, and the index has an entry for every 2**6 values, so one for each block.
BLOCK_BITS = 6
BLOCK = 1 << BLOCK_BITS
SYMBOLS = 32

PIECE, WHITE_KING_SQUARE, BLACK_KING_SQUARE = np.indices((64, 64, 64))
ADJACENT = np.array([[chess.square_distance(a, b) == 1 for b in range(64)] for a in range(64)])
# Wherever the piece stands, the kings are apart, and no two share a square.
POSSIBLE = (
    ~ADJACENT
    & (WHITE_KING_SQUARE != BLACK_KING_SQUARE)
    & (PIECE != WHITE_KING_SQUARE)
    & (PIECE != BLACK_KING_SQUARE)
)


def attacks_of(piece_type):
    """Return whether the piece attacks the third square, with only its own king in the way."""
    masks = np.zeros((64, 64, 1), "<u8")
    board = chess.BaseBoard(None)
    for square, king in np.ndindex(64, 64):
        board.clear_board()
        board.set_piece_at(king, chess.Piece(chess.KING, chess.WHITE))
        board.set_piece_at(square, chess.Piece(piece_type, chess.WHITE))
        masks[square, king] = board.attacks_mask(square)
    return np.unpackbits(masks.view(np.uint8), axis=2, bitorder="little").astype(bool)


def any_path(first, second):
    """A product of boolean matrices. NumPy is many times faster at it in floating point."""
    return first.astype(np.float32) @ second.astype(np.float32) > 0


def solve(attacked, piece_moves, wins_by_pawn_move):
    """Return White's moves to a mate or a winning pawn move (0 if none), and where Black loses."""
    may_step_to = ~attacked & ~ADJACENT
    can_be_lost = POSSIBLE & (attacked | any_path(may_step_to, ADJACENT))
    distance = np.zeros(POSSIBLE.shape, np.uint8)
    while True:
        lost = can_be_lost & ~any_path(may_step_to & (distance == 0), ADJACENT)
        by_piece = any_path(piece_moves.swapaxes(0, 1), lost.swapaxes(0, 1)).swapaxes(0, 1)
        won = wins_by_pawn_move | by_piece | any_path(ADJACENT, lost)
        newly_won = won & POSSIBLE & ~attacked & (distance == 0)
        if not newly_won.any():
            return distance, lost
        distance[newly_won] = distance.max() + 1


def solve_pawn(lost_after_promotion):
    """A pawn's result depends on the ranks ahead of it, so each pass settles one more rank."""
    attacked, nowhere = attacks_of(chess.PAWN), np.zeros_like(POSSIBLE)
    lost = nowhere.copy()
    for _ in range(6):
        lost[56:] = lost_after_promotion[56:]
        wins_by_push = nowhere.copy()
        wins_by_push[8:56] = lost[16:]
        wins_by_push[8:16] |= lost[24:32] & POSSIBLE[16:24]
        distance, lost = solve(attacked, nowhere, wins_by_push)
    return distance, lost


def pawnless_order():
    """Return the positions in the order of their Syzygy index, as one part.

    By symmetry the first square lies in the triangle a1-d1-d4, and the first that is off the
    diagonal a1-h8 lies below it.
    """
    diagonal = range(0, 64, 9)
    below = [square for square in range(64) if square % 8 > square // 8]
    triangle = [square for square in below if square % 8 < 4]
    regions = [
        (triangle, range(64), range(64)),
        (diagonal[:4], below, range(64)),
        (diagonal[:4], diagonal, below),
        (diagonal[:4], diagonal, diagonal),
    ]
    return [np.concatenate([distinct_squares(*region) for region in regions])]


def pawn_order():
    """Return one part for each of the files a to d. The pawn's rank varies fastest."""
    parts = (distinct_squares(range(8 + file, 56, 8), range(64), range(64)) for file in range(4))
    return [part.reshape(6, 63, 62, 3).swapaxes(0, 2).reshape(-1, 3) for part in parts]


def distinct_squares(*choices):
    rows = np.stack(np.meshgrid(*choices, indexing="ij"), axis=-1).reshape(-1, 3)
    return rows[(rows != np.roll(rows, 1, axis=1)).all(axis=1)]


def padded(content, multiple):
    return content + bytes(-len(content) % multiple)


def syzygy_file(magic, piece_type, values_by_side):
    """`values_by_side` has the array for White to move, and in a WDL file that for Black too."""
    has_pawn = piece_type == chess.PAWN
    parts = pawn_order() if has_pawn else pawnless_order()
    streams = [
        padded(values[tuple(part.T)].astype(np.uint8).tobytes(), BLOCK)
        for part in parts
        for values in values_by_side
    ]
    block_counts = [len(stream) // BLOCK for stream in streams]
    # Each byte lists a piece twice, once for each side to move.
    pieces = bytes(0x11 * piece for piece in (0, piece_type, chess.KING, BLACK_KING))
    flags = (len(values_by_side) - 1) | has_pawn << 1
    content = padded(magic + bytes([flags]) + pieces * len(parts), 2)
    for blocks in block_counts:
        content += struct.pack("<4BI2B2H", 0, BLOCK_BITS, BLOCK_BITS, 0, blocks, 8, 8, 0, SYMBOLS)
        content += b"".join(bytes([value, 0xF0, 0xFF]) for value in range(SYMBOLS))
    for blocks in block_counts:
        content += b"".join(struct.pack("<IH", block, BLOCK // 2) for block in range(blocks))
    content += struct.pack("<H", BLOCK - 1) * sum(block_counts)
    # The last 16 bytes are for a checksum, which no reader verifies.
    return padded(content, 64) + b"".join(streams) + bytes(16)


def write_tablebases(folder):
    """Write the WDL and DTZ files of KQvK, KRvK, KBvK, KNvK and KPvK."""
    solved = {}
    for piece_type in (chess.QUEEN, chess.ROOK, chess.BISHOP, chess.KNIGHT):
        attacks = attacks_of(piece_type)
        solved[piece_type] = solve(attacks, attacks, wins_by_pawn_move=False)
    solved[chess.PAWN] = solve_pawn(solved[chess.QUEEN][1] | solved[chess.ROOK][1])
    for piece_type, (distance, lost) in solved.items():
        name = f"K{chess.piece_symbol(piece_type).upper()}vK"
        wdl = np.where(distance, WIN, DRAW), np.where(lost, LOSS, DRAW)
        # A win's DTZ is stored as (plies - 1) / 2.
        dtz = (np.maximum(distance, 1) - 1,)
        (folder / f"{name}.rtbw").write_bytes(syzygy_file(chess.Board.tbw_magic, piece_type, wdl))
        (folder / f"{name}.rtbz").write_bytes(syzygy_file(chess.Board.tbz_magic, piece_type, dtz))
