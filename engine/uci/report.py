"""Writes results as UCI lines."""

from engine.results import SearchResult


def info_lines(result: SearchResult) -> str:
    score = f"cp {result.score_cp}" if result.mate_in is None else f"mate {result.mate_in}"
    return (
        f"info depth {result.depth} seldepth {result.seldepth} score {score} nodes {result.nodes}"
        f" nps {result.nodes_per_second} hashfull {result.hashfull} time {result.elapsed_ms:.0f}"
        f" pv {' '.join(move.uci() for move in result.pv)}"
    )


def bestmove_line(result: SearchResult) -> str:
    return f"bestmove {result.move}" + (f" ponder {result.ponder}" if result.ponder else "")


def perft_lines(counts: dict[str, int]) -> str:
    rows = "".join(f"{move}: {count}\n" for move, count in counts.items())
    return f"{rows}\nNodes searched: {sum(counts.values())}"
