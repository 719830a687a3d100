"""Which moves Lichess takes, how it spells them, and when it ends a game by itself."""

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

Ending = tuple[str, chess.Color | None]  # a status, and the winner


def starting_board(terms: Terms) -> chess.Board:
    kind = BOARDS.get(terms.variant, chess.Board)
    return kind(terms.fen or kind.starting_fen, chess960=True)


def read_move(board: chess.Board, uci: str, variant: str) -> chess.Move:
    try:
        typed = chess.Move.from_uci(uci)
    except ValueError:
        raise RefusalError(f"Invalid UCI: {uci}") from None
    for move in board.generate_legal_moves(chess.BB_SQUARES[typed.from_square]):
        if move == typed or (variant != "chess960" and uci == usual_spelling(board, move)):
            return move
    raise RefusalError(f"Piece on {uci[:2]} cannot move to {uci[2:4]}")


def usual_spelling(board: chess.Board, move: chess.Move) -> str:
    """Spell castling as e1g1 when the king and rook are on their usual files."""
    usual = {"e1h1": "e1g1", "e1a1": "e1c1", "e8h8": "e8g8", "e8a8": "e8c8"}
    return usual.get(move.uci(), move.uci()) if board.is_castling(move) else move.uci()


def automatic_ending(board: chess.Board) -> Ending | None:
    if board.is_variant_draw():
        return "draw", None
    if board.is_variant_win() or board.is_variant_loss():
        return "variantEnd", board.turn == board.is_variant_win()
    if not any(board.legal_moves):
        return ("mate", not board.turn) if board.is_check() else ("stalemate", None)
    # Crazyhouse has neither a fifty-move rule nor insufficient material.
    is_exhausted = board.uci_variant != "crazyhouse" and (
        board.is_insufficient_material() or board.halfmove_clock >= 100
    )
    return ("draw", None) if is_exhausted or board.is_repetition(5) else None
