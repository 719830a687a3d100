"""Says what a move does where it wins nothing. Each phrase can follow the move in a sentence."""

from collections.abc import Iterator

import chess
from chess import Board, Move

from engine.coach.features import steps_to_centre
from engine.coach.geometry import after, enemies_attacked, threatens, value_at
from engine.coach.positional import Position
from engine.coach.words import kind, listed, piece

# A feature is worth naming if the move gains this much in its rows.
LEAST_FEATURE_CP = 8
LEAST_NEW_SQUARES = 2


def attacks_of(board: Board, move: Move) -> Iterator[str]:
    moved, square = after(board, move), move.to_square
    if board.is_castling(move):
        return
    targets = enemies_attacked(moved, square) - board.attacks(move.from_square)
    if attacked := [each for each in targets if threatens(moved, square, each)]:
        yield f"attacks {listed(piece(moved, each) for each in attacked)}"
    elif not board.is_capture(move):
        for each in targets:
            if moved.piece_type_at(each) == moved.piece_type_at(square):
                yield f"challenges {piece(moved, each)}"
                return


def positional_deeds(board: Board, move: Move) -> Iterator[str]:
    """Yield the most telling first."""
    if board.is_castling(move):
        yield f"castles on the {'king' if board.is_kingside_castling(move) else 'queen'}side"
    elif move.promotion:
        yield "promotes the pawn"
    elif not board.is_capture(move):
        moved = after(board, move)
        for find in (_development, _new_features, _centre, _pieces_role, _freed_pieces):
            yield from find(board, moved, move)


def _development(board: Board, moved: Board, move: Move) -> Iterator[str]:
    home = chess.SquareSet(chess.BB_RANK_1 if board.turn == chess.WHITE else chess.BB_RANK_8)
    is_minor = board.piece_type_at(move.from_square) in (chess.KNIGHT, chess.BISHOP)
    if is_minor and move.from_square in home and move.to_square not in home:
        yield f"develops the {kind(moved, move.to_square)}"


def _new_features(board: Board, moved: Board, move: Move) -> Iterator[str]:
    was, now = Position.of(board), Position.of(moved)
    for feature in now.features_beyond([was], board.turn):
        gain_cp = now.worth(feature.topic, board.turn) - was.worth(feature.topic, board.turn)
        if gain_cp >= LEAST_FEATURE_CP:
            yield f"means that {feature.words}"


def _centre(board: Board, moved: Board, move: Move) -> Iterator[str]:
    new = (moved.attacks(move.to_square) & chess.BB_CENTER) - board.attacks(move.from_square)
    if empty := new - moved.occupied - chess.BB_SQUARES[move.from_square]:
        yield f"controls {listed(map(chess.square_name, empty))}"
    elif own := new & moved.occupied_co[board.turn] & ~moved.kings:
        yield f"supports {listed(piece(moved, each) for each in own)}"


def _pieces_role(board: Board, moved: Board, move: Move) -> Iterator[str]:
    square, file = move.to_square, chess.square_file(move.to_square)
    match board.piece_type_at(move.from_square):
        case chess.KING if not moved.queens:
            if steps_to_centre(square) < steps_to_centre(move.from_square):
                yield "brings the king nearer to the centre"
        case chess.ROOK if file != chess.square_file(move.from_square):
            if not moved.pieces(chess.PAWN, board.turn) & chess.BB_FILES[file]:
                how = "half-open" if moved.pawns & chess.BB_FILES[file] else "open"
                yield f"puts the rook on the {how} {chess.FILE_NAMES[file]}-file"
    guarded = (moved.attacks(square) & moved.occupied_co[board.turn]) - moved.kings
    for each in guarded - board.attacks(move.from_square) - chess.BB_CENTER:
        if moved.is_attacked_by(not board.turn, each):
            yield f"defends {piece(moved, each)}"


def _freed_pieces(board: Board, moved: Board, move: Move) -> Iterator[str]:
    def reach(position: Board, square: chess.Square) -> int:
        return len(position.attacks(square) - position.occupied_co[board.turn])

    for square in chess.SquareSet(board.occupied_co[board.turn] & ~board.pawns & ~board.kings):
        is_mover = square == move.from_square
        gain = reach(moved, move.to_square if is_mover else square) - reach(board, square)
        if gain >= LEAST_NEW_SQUARES and is_mover:
            yield f"gives the {kind(board, square)} more squares"
        elif gain >= LEAST_NEW_SQUARES and value_at(board, square) < 9:
            yield f"makes room for {piece(board, square)}"
