"""Which moves Lichess takes, and how it spells them."""

import chess
import chess.variant

from bot.sandbox.model import RefusalError, Terms

MAX_PLIES = 600
BOARDS = {
    key: chess.variant.find_variant(key)
    for key in (
        "antichess",
        "atomic",
        "crazyhouse",
        "horde",
        "kingOfTheHill",
        "racingKings",
        "threeCheck",
    )
}


def starting_board(terms: Terms) -> chess.Board:
    kind = BOARDS.get(terms.variant, chess.Board)
    return kind(terms.fen or kind.starting_fen, chess960=True)


def read_move(board: chess.Board, uci: str, variant: str) -> chess.Move:
    try:
        typed = chess.Move.from_uci(uci)
    except ValueError:
        raise RefusalError(f"Invalid UCI: {uci}") from None
    for move in board.generate_legal_moves(chess.BB_SQUARES[typed.from_square]):
        is_unlettered_queen = move.promotion == chess.QUEEN and move.uci() == f"{uci}q"
        if (
            move == typed
            or is_unlettered_queen
            or (variant != "chess960" and uci == usual_spelling(board, move))
        ):
            return move
    raise RefusalError(f"Piece on {uci[:2]} cannot move to {uci[2:4]}")


def usual_spelling(board: chess.Board, move: chess.Move) -> str:
    """Spell castling as e1g1 when the king and rook are on their usual files."""
    usual = {"e1h1": "e1g1", "e1a1": "e1c1", "e8h8": "e8g8", "e8a8": "e8c8"}
    return usual.get(move.uci(), move.uci()) if board.is_castling(move) else move.uci()
