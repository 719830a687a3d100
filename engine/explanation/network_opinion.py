"""The NNUE's score for a position, and for each piece in it."""

from dataclasses import dataclass

import chess

from engine.board.encoding import encode_position, encode_without
from engine.eval.network import Network
from engine.eval.weights import Weights
from engine.explanation.verdicts import verdict_of
from engine.kernel.board.types import FIFTY_MOVES
from engine.native.loader import kernel

# With three pieces, a win needs at most this many plies to a mate or a pawn move.
LONGEST_SOLVED_WIN = 32


@dataclass(frozen=True)
class PieceWorth:
    square: str
    # The piece's letter, as in a FEN.
    piece: str
    # What its owner would lose, by the network, if it were taken off the board.
    worth: int


@dataclass(frozen=True)
class NetworkOpinion:
    """Scores are in centipawns. Unlike the rows, the network knows whose move it is."""

    # From White's side.
    score: int
    # The score, less the total of the rows.
    gap: int
    verdict: str
    # The verdict is exact, since the ending is solved.
    is_known_ending: bool
    pieces: tuple[PieceWorth, ...]
    # The classical evaluation replaces the network here, and gives `score`. It does so in every
    # solved ending, and wherever one side is far ahead of an enemy with few pieces.
    is_replaced: bool = False


def is_solved(board: chess.Board) -> bool:
    """Return whether the classical score is sure to be right, where it replaces the network."""
    if board.occupied.bit_count() > 3 or board.halfmove_clock > FIFTY_MOVES - LONGEST_SOLVED_WIN:
        return False
    # A queen or a rook wins, unless the bare king can take it or is stalemated.
    return any(board.legal_moves) and not any(board.generate_legal_captures())


def network_opinion_of(network: Network, board: chess.Board, total: int) -> NetworkOpinion:
    probe = kernel.NnueProbe(Weights.load().packed, network.for_kernel)
    probe.set_position(encode_position(board))
    score, is_replaced, whole = probe.score(), probe.is_known_ending(), probe.output()

    def worth(square: chess.Square, piece: chess.Piece) -> PieceWorth:
        probe.set_position(encode_without(board, square))
        loss = (whole - probe.output()) * (1 if piece.color == board.turn else -1)
        return PieceWorth(chess.SQUARE_NAMES[square], piece.symbol(), loss)

    occupants = sorted(board.piece_map(mask=~board.kings & chess.BB_ALL).items())
    score *= 1 if board.turn == chess.WHITE else -1
    pieces = tuple(worth(*occupant) for occupant in occupants)
    is_known = is_replaced and is_solved(board)
    return NetworkOpinion(score, score - total, verdict_of(score), is_known, pieces, is_replaced)
