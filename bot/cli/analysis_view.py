"""Shows a search's lines as they deepen."""

from concurrent.futures import ThreadPoolExecutor

import chess
from rich.console import Console
from rich.live import Live
from rich.text import Text

from bot.cli.explain_view import pawns
from engine import Engine, Limits, Line, SearchControl, SearchResult

WDL_NAMES = {
    2: "a win",
    1: "a win, but for the fifty-move rule",
    0: "a draw",
    -1: "a loss, but for the fifty-move rule",
    -2: "a loss",
}


def score_for_white(line: Line, board: chess.Board) -> str:
    sign = 1 if board.turn == chess.WHITE else -1
    return pawns(sign * line.score_cp) if line.mate_in is None else f"#{sign * line.mate_in}"


def render(board: chess.Board, result: SearchResult) -> Text:
    text = Text(no_wrap=True, overflow="ellipsis")
    effort = f"{result.nodes:,} nodes, {result.elapsed_ms / 1000:.1f} s"
    text.append(f"Depth {result.depth}/{result.seldepth}, {effort}", style="dim")
    for line in result.lines:
        text.append(f"\n{score_for_white(line, board):>7}  ", style="bold")
        text.append(board.variation_san(line.moves))
    return text


def show_analysis(analyser: Engine, board: chess.Board, limits: Limits) -> None:
    """A terminal is redrawn in place; anything else gets each depth in turn."""
    console, control = Console(highlight=False), SearchControl()
    shown: tuple[Line, ...] = ()

    def show(result: SearchResult, is_final: bool = False) -> None:
        nonlocal shown
        if console.is_terminal:
            live.update(render(board, result), refresh=True)
        elif result.lines != shown and (is_final or not any(line.bound for line in result.lines)):
            shown = result.lines
            print(render(board, result).plain, flush=True)

    # The search gets a thread of its own, since only this one hears Ctrl-C.
    with (
        Live(console=console, auto_refresh=False, redirect_stdout=False) as live,
        ThreadPoolExecutor(1) as pool,
    ):
        search = pool.submit(analyser.search, board, limits, control=control, on_iteration=show)
        try:
            search.result()
        except KeyboardInterrupt:
            control.stop()
        result = search.result()
        show(result, is_final=True)
    print(f"Best move: {board.san(result.move)}")
    if result.table_result is not None:
        print(f"By the tablebases, the side to move has {WDL_NAMES[result.table_result]}.")
