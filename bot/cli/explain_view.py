"""Prints explanations for a person to read."""

from collections.abc import Sequence
from itertools import groupby

import chess
from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from bot.cli.review_view import headline, move_lines
from engine import Explanation, PieceWorth, ReviewedMove, Row

MOST_SQUARES_SHOWN = 6
PLAYS_BY = {
    "network": "The engine plays by the network. The rows are a second opinion, with reasons.",
    "classical": "The engine plays by the rows. The network is a second opinion.",
}
PLAYS_BY_KNOWLEDGE = "This ending is solved. The engine plays by that knowledge here."
PLAYS_BY_ROWS_HERE = "In this ending the engine plays by the rows, and does not ask the network."
WORTH = (
    "A piece's worth is what its side would lose, by the network, if it were taken off the board."
    " It misleads when that opens a line or ends a threat, and when one side is far ahead."
)


def pawns(centipawns: int) -> str:
    return f"{centipawns / 100:+.2f}" if centipawns else "0.00"


def diagram(board: chess.Board, pieces: Sequence[PieceWorth]) -> str:
    """The board, and beside it what each piece is worth to the network."""
    worths = {piece.square: f"{piece.worth / 100:.1f}" for piece in pieces}
    mover = chess.COLOR_NAMES[board.turn].capitalize()
    lines = [f"   {mover} to move       Each piece's worth to the network"]
    for rank, symbols in zip("87654321", str(board).splitlines(), strict=True):
        cells = "".join(f"{worths.get(file + rank, '.'):>5}" for file in chess.FILE_NAMES)
        lines.append(f"{rank}  {symbols}   {cells}")
    return "\n".join(
        [*lines, "   a b c d e f g h   " + "".join(f"{file:>5}" for file in chess.FILE_NAMES)]
    )


def table_of(rows: Sequence[Row], total_name: str, describe: bool) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("In pawns, for White")
    for heading in ("Middle", "End", "Score"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Squares")
    for group, members in groupby((row for row in rows if row.score), lambda row: row.group):
        group_rows = list(members)
        subtotal = pawns(sum(row.score for row in group_rows))
        table.add_row(group.capitalize(), "", "", subtotal, style="bold")
        for row in group_rows:
            name = Text(row.name)
            if describe:
                name.append(f": {row.description}", style="dim")
            more = len(row.squares) - MOST_SQUARES_SHOWN
            squares = " ".join(row.squares[:MOST_SQUARES_SHOWN]) + (f" +{more}" if more > 0 else "")
            values = map(pawns, (row.mg, row.eg, row.score))
            table.add_row(Padding.indent(name, 2), *values, squares)
    table.add_row(total_name, "", "", pawns(sum(row.score for row in rows)), style="bold")
    return table


def verdict(explanation: Explanation) -> str:
    """Return the verdict of the most reliable source that has one."""
    search, network = explanation.search, explanation.network
    if explanation.game_over:
        return f"The game is over: this is {explanation.game_over}."
    if search and search.mate_in is not None:
        return f"By a short search, {search.verdict}, with {search.line}"
    if explanation.tables:
        line = f" The search expects {search.line}" if search else ""
        return f"By the tablebases, {explanation.tables}.{line}"
    if search:
        return f"By a short search, {search.verdict} ({pawns(search.score)}), with {search.line}"
    if network.is_known_ending:
        return f"By what is known of this ending, {network.verdict}."
    return f"By the rows, and with no search, {explanation.verdict} ({pawns(explanation.total)})."


def remarks(explanation: Explanation) -> list[str]:
    network = explanation.network
    lines = [
        f"By the rows, the score is {pawns(explanation.total)},"
        f" with {explanation.phase:.0%} of the weight on the middlegame."
    ]
    if explanation.search and explanation.search.disagrees:
        finder = "the tablebases know" if explanation.tables else "the search has found"
        lines.append(f"They judge the position as it stands, and miss what {finder}.")
    if explanation.tables:
        lines.append("The engine plays by the tablebases here.")
    elif network.is_replaced and explanation.plays_by == "network":
        lines.append(PLAYS_BY_KNOWLEDGE if network.is_known_ending else PLAYS_BY_ROWS_HERE)
    elif network.is_replaced:
        lines.append("The engine plays by the rows.")
    else:
        gap = f"which is {pawns(network.gap)} from the rows"
        lines.append(f"By the network, it is {pawns(network.score)}, {gap}.")
        lines.append(PLAYS_BY[explanation.plays_by])
    return [*lines, WORTH]


def print_judgement(move: ReviewedMove) -> None:
    Console(markup=False, highlight=False).print(headline(move), style="bold", soft_wrap=True)
    print(*move_lines(move), "", sep="\n")


def print_explanation(
    board: chess.Board, explanation: Explanation, before: Explanation | None, describe: bool
) -> None:
    """With `before`, the table shows what the board's last move changed."""
    console = Console(markup=False, highlight=False)
    console.print(verdict(explanation), style="bold", soft_wrap=True, end="\n\n")
    console.print(diagram(board, explanation.network.pieces))
    if before is None:
        console.print(table_of(explanation.terms, "Total", describe))
    else:
        move = board.root().san(board.peek())
        title = f"Change in the rows by {move}, from {pawns(before.total)}"
        console.print(table_of(explanation.changes_since(before), title, describe))
    console.print("\n".join(remarks(explanation)))
