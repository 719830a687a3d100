"""Writes results as UCI lines."""

import chess
import chess.polyglot

from engine.results import Line, SearchResult
from engine.wdl import wdl_per_mille

WDL_NAMES = {2: "win", 1: "cursed win", 0: "draw", -1: "blessed loss", -2: "loss"}


def info_lines(result: SearchResult, material: int | None = None) -> str:
    """With the `material` of `engine.wdl`, each score is followed by its chances."""
    effort = (
        f"nodes {result.nodes} nps {result.nodes_per_second} hashfull {result.hashfull}"
        f" time {result.elapsed_ms:.0f}"
    )
    return "\n".join(
        f"info depth {line.depth} seldepth {result.seldepth} multipv {rank} score {_score(line)}"
        f"{_wdl(line, result, material)} {effort}"
        f" pv {' '.join(move.uci() for move in line.moves)}"
        for rank, line in enumerate(result.lines, start=1)
    )


def _score(line: Line) -> str:
    score = f"cp {line.score_cp}" if line.mate_in is None else f"mate {line.mate_in}"
    return f"{score} {line.bound}bound" if line.bound else score


def _wdl(line: Line, result: SearchResult, material: int | None) -> str:
    if material is None:
        return ""
    if result.table_result is None:
        chances = wdl_per_mille(line.score_cp, material)
    else:
        # Each score agrees with the tablebases, so its sign is the result.
        score = line.score_cp
        chances = 1000 * (score > 0), 1000 * (score == 0), 1000 * (score < 0)
    return " wdl {} {} {}".format(*chances)


def bestmove_line(result: SearchResult) -> str:
    return f"bestmove {result.move}" + (f" ponder {result.ponder}" if result.ponder else "")


def board_lines(board: chess.Board) -> str:
    ranks = [f"{8 - index}  {rank}" for index, rank in enumerate(str(board).splitlines())]
    checkers = " ".join(map(chess.square_name, board.checkers()))
    facts = [
        f"Fen: {board.fen()}",
        f"Key: {chess.polyglot.zobrist_hash(board):016X}",
        f"Checkers: {checkers}".rstrip(),
    ]
    return "\n".join([*ranks, f"   {' '.join(chess.FILE_NAMES)}", "", *facts])


def evaluation_line(board: chess.Board, score_cp: int) -> str:
    white_cp = score_cp if board.turn == chess.WHITE else -score_cp
    return f"Static evaluation: {white_cp / 100:+.2f} (White's side)"


def perft_lines(counts: dict[str, int]) -> str:
    rows = "".join(f"{move}: {count}\n" for move, count in counts.items())
    return f"{rows}\nNodes searched: {sum(counts.values())}"


def game_over_lines(board: chess.Board) -> str:
    """UCI has no score for a game that the side to move has already won, so none is given."""
    is_lost = board.is_checkmate() or board.is_variant_loss()
    score = "" if board.is_variant_win() else f" score {'mate' if is_lost else 'cp'} 0"
    return f"info depth 0{score}\nbestmove (none)"
