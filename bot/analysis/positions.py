"""Describes positions and moves for the pages' script, which knows no rule of chess."""

from collections.abc import Iterable
from typing import Any

import chess
from chess.variant import CrazyhouseBoard, ThreeCheckBoard

import engine
from engine.board.notation import target_squares
from engine.board.pgn import play


def exact_fen(board: chess.Board) -> str:
    """Only castling rights written as files are sure to be read as Chess960 again."""
    return board.shredder_fen() if board.chess960 else board.fen()


def board_after(fen: str, moves: str) -> chess.Board:
    board = engine.parse_fen(fen).board
    play(board, moves.split())
    return board


def step_at(board: chess.Board) -> dict[str, Any]:
    return {"fen": board.fen(), "ply": board.ply(), "check": board.is_check()} | counters_of(board)


def counters_of(board: chess.Board) -> dict[str, Any]:
    """Return each side's pocket in Crazyhouse, or the checks that it has given in Three-check."""
    sides = list(enumerate(chess.COLOR_NAMES))
    if isinstance(board, CrazyhouseBoard):
        roles = {chess.piece_name(kind): kind for kind in range(chess.PAWN, chess.KING)}
        return {
            "pockets": {
                name: {role: board.pockets[bool(color)].count(kind) for role, kind in roles.items()}
                for color, name in sides
            }
        }
    if isinstance(board, ThreeCheckBoard):
        return {"checks": {name: 3 - board.remaining_checks[bool(color)] for color, name in sides}}
    return {}


def take_step(board: chess.Board, move: chess.Move) -> dict[str, Any]:
    """Plays `move`, and describes it with the position that follows."""
    san = board.san(move)
    board.push(move)
    return step_at(board) | {"uci": move.uci(), "san": san}


def steps_along(board: chess.Board, moves: Iterable[chess.Move]) -> list[dict[str, Any]]:
    board = board.copy(stack=False)
    return [take_step(board, move) for move in moves]


def legal_steps(board: chess.Board) -> list[dict[str, Any]]:
    """Each has `targets`: the squares on which its piece may be dropped."""
    board, steps = board.copy(stack=False), []
    for move in list(board.legal_moves):
        targets = [chess.square_name(square) for square in sorted(target_squares(board, move))]
        steps.append(take_step(board, move) | {"targets": targets})
        board.pop()
    return steps


def score_of(line: engine.Line, is_ours: bool) -> dict[str, int]:
    """`is_ours` tells whether it is wanted for the side that was to move."""
    sign = 1 if is_ours else -1
    return {"cp": sign * line.score_cp} if line.mate_in is None else {"mate": sign * line.mate_in}
