"""When Lichess ends a game by itself, and when a side cannot win. python-chess differs in both."""

import chess
from chess.variant import (
    AntichessBoard,
    AtomicBoard,
    CrazyhouseBoard,
    HordeBoard,
    KingOfTheHillBoard,
    ThreeCheckBoard,
)

Ending = tuple[str, chess.Color | None]  # a status, and the winner


def automatic_ending(board: chess.Board) -> Ending | None:
    if _is_mate(board):
        return "mate", not board.turn
    if board.is_variant_win() or board.is_variant_loss():
        return "variantEnd", board.turn == board.is_variant_win()
    if board.is_variant_draw():
        return "draw", None
    if not any(board.legal_moves):
        return "stalemate", None
    has_idled = board.halfmove_clock >= 100 and not isinstance(board, CrazyhouseBoard)
    return ("draw", None) if has_idled or is_dead(board) or board.is_repetition(5) else None


def is_dead(board: chess.Board) -> bool:
    """Whether Lichess draws the game at once, for insufficient material."""
    match board:
        case AntichessBoard():
            return _are_bishops_apart(board)
        case AtomicBoard():
            return _lacks_atomic_material(board) or _is_atomic_board_closed(board)
        case CrazyhouseBoard():
            return False
        case HordeBoard():
            return all(_is_horde_shut_in(board, mover) for mover in chess.COLORS)
    return board.is_insufficient_material()


def cannot_win(board: chess.Board, color: chess.Color) -> bool:
    """Whether this side gets only a draw when the other's flag falls, or when the other leaves."""
    match board:
        case AntichessBoard():
            return board.occupied == board.knights and board.has_insufficient_material(color)
        case AtomicBoard():
            return not board.occupied_co[color] & ~board.kings
        case CrazyhouseBoard():
            return False
    return board.has_insufficient_material(color)


def _is_mate(board: chess.Board) -> bool:
    """python-chess calls any check a mate once the variant's own goal has been reached."""
    if isinstance(board, KingOfTheHillBoard | ThreeCheckBoard) and board.is_variant_end():
        return chess.Board(chess.Board.epd(board)).is_checkmate()
    return board.is_checkmate()


def _colors_under(squares: chess.Bitboard) -> set[bool]:
    """True stands for light squares."""
    return {
        bool(chess.BB_SQUARES[each] & chess.BB_LIGHT_SQUARES) for each in chess.SquareSet(squares)
    }


def _are_pawns_locked(board: chess.Board) -> bool:
    """Whether each pawn stands behind another, and has nothing to capture."""
    for color in chess.COLORS:
        for pawn in board.pieces(chess.PAWN, color):
            is_blocked = board.piece_type_at(pawn + (8 if color else -8)) == chess.PAWN
            if not is_blocked or board.attacks_mask(pawn) & board.occupied_co[not color]:
                return False
    return not board.has_legal_en_passant()


def _are_bishops_apart(board: chess.Board) -> bool:
    if board.occupied != board.bishops | board.pawns:
        return False
    black, white = map(_colors_under, board.occupied_co)
    has_each_a_bishop = all(pieces & board.bishops for pieces in board.occupied_co)
    return has_each_a_bishop and not white & black and _are_pawns_locked(board)


def _lacks_atomic_material(board: chess.Board) -> bool:
    others = board.occupied & ~board.kings
    if all(others & pieces for pieces in board.occupied_co):
        return others == board.bishops and others.bit_count() == len(_colors_under(others))
    most = 2 if others == board.knights else 1
    return not board.pawns and not board.queens and others.bit_count() <= most


def _is_atomic_board_closed(board: chess.Board) -> bool:
    """The pawns are locked, and any bishops are of one side and colour, and can take none."""
    if board.knights | board.rooks | board.queens or not _are_pawns_locked(board):
        return False
    for color in chess.COLORS:
        own, theirs = (board.pieces_mask(chess.BISHOP, each) for each in (color, not color))
        reached = _colors_under(own)
        if own and (
            theirs
            or len(reached) > 1
            or reached & _colors_under(board.pieces_mask(chess.PAWN, not color))
        ):
            return False
    return True


def _is_horde_shut_in(board: chess.Board, mover: chess.Color) -> bool:
    """Whether the horde is stalemated now, or after any of Black's moves, all by the king."""
    horde = board.occupied_co[chess.WHITE]
    if horde.bit_count() == 1 and board.is_attacked_by(chess.BLACK, chess.msb(horde)):
        return False
    board = board.copy(stack=False)
    board.turn = mover
    if mover == chess.WHITE:
        return not any(board.legal_moves)
    for move in list(board.legal_moves):
        is_kings = board.piece_type_at(move.from_square) == chess.KING
        board.push(move)
        if not is_kings or any(board.legal_moves):
            return False
        board.pop()
    return True
