"""Reads a move as a person writes it. The pages' `typed-move.js` follows the same rules."""

import re

import chess

from engine.errors import InputError

UCI_MOVE = re.compile(r"([a-h][1-8])(?!\1)[a-h][1-8][nbrqk]?|[PNBRQ]@[a-h][1-8]")
MAX_MOVE_LENGTH = 40

_FIGURINES = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟", "KQRBNPKQRBNP")
_NUMBER = re.compile(r"^\s*(?:[1-9][0-9]*|[.…])[\s.…)]*")
_ANNOTATION = re.compile(r"(?:e\.?p)?\W*$")
_SEPARATOR = re.compile(r"[-\u2010-\u2014\u2212xX\xd7:=/(\s]")
_CASTLING = re.compile("[0oO]{2,3}")
_MOVE = re.compile("([KQRBNP]?)([a-h]?)([1-8]?)([a-h][1-8])([qrbnk]?)")
_DROP = re.compile("([pnbrq]?)@([a-h][1-8])")


def parse_move(board: chess.Board, text: str) -> chess.Move:
    """The one legal move that `text` names, in SAN, long algebraic or UCI notation.

    Raises `InputError` if it names none, or several.
    """
    moves = _moves_named(board, text) if len(text) <= MAX_MOVE_LENGTH else []
    if not moves:
        raise InputError(f"{text[:20]!r} is not a legal move in {board.fen()}")
    if len(moves) > 1:
        *others, last = sorted(map(board.san, moves))
        raise InputError(f"{text.strip()!r} could be {', '.join(others)} or {last}: say which")
    return moves[0]


def _moves_named(board: chess.Board, text: str) -> list[chess.Move]:
    bare = text.translate(_FIGURINES)
    for decoration in (_NUMBER, _ANNOTATION, _SEPARATOR):
        bare = decoration.sub("", bare)
    if _CASTLING.fullmatch(bare):
        is_short = len(bare) == 2
        castlings = board.generate_castling_moves()
        return [move for move in castlings if board.is_kingside_castling(move) == is_short]
    if dropping := _DROP.fullmatch(bare.lower()):
        drop = chess.Move.from_uci(f"{dropping[1].upper() or 'P'}@{dropping[2]}")
        return [drop] if board.is_legal(drop) else []
    for reading in _readings(bare):
        if (parts := _MOVE.fullmatch(reading)) and (moves := _matching(board, *parts.groups())):
            return moves
    return []


def _readings(bare: str) -> list[str]:
    """Return the text in SAN's letter cases, likeliest first. A b can be a bishop or a file."""
    as_file, as_piece = bare.lower(), bare.capitalize()
    if re.match("B[1-8]|bb", bare):
        return [as_piece, as_file]
    if re.match("b[1-8]", bare):
        return [as_file]
    return [as_piece] if bare.startswith("B") else [as_file, as_piece]


def _matching(
    board: chess.Board, piece: str, file: str, rank: str, to: str, promotion: str
) -> list[chess.Move]:
    """Without a piece to promote to, every promotion matches."""
    origins = board.occupied_co[board.turn]
    if piece or not (file and rank):
        origins &= board.pieces_mask(chess.PIECE_SYMBOLS.index(piece.lower() or "p"), board.turn)
    if file or piece in ("", "P"):
        origins &= chess.BB_FILES[chess.FILE_NAMES.index(file or to[0])]
    if rank:
        origins &= chess.BB_RANKS[chess.RANK_NAMES.index(rank)]
    return [
        move
        for move in board.generate_legal_moves(origins)
        if not move.drop
        and chess.parse_square(to) in target_squares(board, move)
        and ((file and rank) or not board.is_castling(move))
        and promotion in ("", move.uci()[4:])
    ]


def target_squares(board: chess.Board, move: chess.Move) -> set[chess.Square]:
    """Return the squares by which a move may be named.

    Castling is named by the rook's square, and also by the king's destination unless that could
    mean an ordinary king move.
    """
    if not board.is_castling(move):
        return {move.to_square}
    rank, is_short = chess.square_rank(move.from_square), board.is_kingside_castling(move)
    rook = move.to_square if board.chess960 else chess.square(7 if is_short else 0, rank)
    king = chess.square(6 if is_short else 2, rank)
    return {rook, king} if chess.square_distance(move.from_square, king) > 1 else {rook}
