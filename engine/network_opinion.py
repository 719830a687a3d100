"""What the network makes of a position, and of each man in it."""

from dataclasses import dataclass

import chess

from engine.encoding import encode_position, encode_without
from engine.native.loader import kernel
from engine.network import Network
from engine.verdicts import verdict_of
from engine.weights import Weights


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
    # The position is one in which the classical terms replace the network, and give `score`.
    is_known_ending: bool
    pieces: tuple[PieceWorth, ...]


def consult_network(network: Network, board: chess.Board, total: int) -> NetworkOpinion:
    probe = kernel.NetworkProbe(Weights.load().packed, network._parameters, network.width)
    probe.set_position(encode_position(board))
    score, is_known, whole = probe.score(), probe.is_known_ending(), probe.output()

    def worth(square: chess.Square, piece: chess.Piece) -> PieceWorth:
        probe.set_position(encode_without(board, square))
        loss = (whole - probe.output()) * (1 if piece.color == board.turn else -1)
        return PieceWorth(chess.SQUARE_NAMES[square], piece.symbol(), loss)

    men = sorted(board.piece_map(mask=~board.kings & chess.BB_ALL).items())
    score *= 1 if board.turn == chess.WHITE else -1
    return NetworkOpinion(
        score, score - total, verdict_of(score), is_known, tuple(worth(*man) for man in men)
    )
