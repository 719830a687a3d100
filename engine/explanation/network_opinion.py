"""What the network makes of a position, and of each man in it."""

from dataclasses import dataclass

import chess

from engine.board.encoding import encode_position, encode_without
from engine.eval.network import Network
from engine.eval.weights import Weights
from engine.explanation.verdicts import verdict_of
from engine.kernel.board.types import FIFTY_MOVES
from engine.native.loader import kernel

# With three men, a win needs at most this many plies to a mate or a pawn's move.
LONGEST_SOLVED_WIN = 32


@dataclass(frozen=True)
class PieceWorth:
    square: str
    # As in a FEN.
    piece: str
    # What its owner would lose, by the network, if it were taken off the board.
    worth: int


@dataclass(frozen=True)
class NetworkOpinion:
    """Centipawns. Unlike the rows, the network knows whose move it is."""

    # From White's side.
    score: int
    # The score, less the total of the rows.
    gap: int
    verdict: str
    # The verdict is exact, since the ending is solved.
    is_known_ending: bool
    pieces: tuple[PieceWorth, ...]
    # The classical terms replace the network here, and give `score`. They do so in every known
    # ending, and also wherever one side is far ahead of a few men.
    is_replaced: bool = False


def is_solved(board: chess.Board) -> bool:
    """For an ending in which the classical terms replace the network: are they sure to be right?"""
    if board.occupied.bit_count() > 3 or board.halfmove_clock > FIFTY_MOVES - LONGEST_SOLVED_WIN:
        return False
    # A queen or a rook wins, unless the bare king can take it or is stalemated.
    return any(board.legal_moves) and not any(board.generate_legal_captures())


def consult_network(network: Network, board: chess.Board, total: int) -> NetworkOpinion:
    probe = kernel.NetworkProbe(Weights.load().packed, network._parameters, network.width)
    probe.set_position(encode_position(board))
    score, is_replaced, whole = probe.score(), probe.is_known_ending(), probe.output()

    def worth(square: chess.Square, piece: chess.Piece) -> PieceWorth:
        probe.set_position(encode_without(board, square))
        loss = (whole - probe.output()) * (1 if piece.color == board.turn else -1)
        return PieceWorth(chess.SQUARE_NAMES[square], piece.symbol(), loss)

    men = sorted(board.piece_map(mask=~board.kings & chess.BB_ALL).items())
    score *= 1 if board.turn == chess.WHITE else -1
    pieces = tuple(worth(*man) for man in men)
    is_known = is_replaced and is_solved(board)
    return NetworkOpinion(score, score - total, verdict_of(score), is_known, pieces, is_replaced)
