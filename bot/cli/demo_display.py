"""How the demo shows a game: as a live board on a terminal, and as plain lines elsewhere."""

import chess
from rich.console import Group
from rich.live import Live
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from bot.model.reports import assess
from bot.sandbox import Game
from bot.sandbox.series import BOT
from engine import SearchResult

_SQUARES = {
    "dark": "#a07a55",
    "light": "#c9ab82",
    "moved dark": "#8f9440",
    "moved light": "#b4b85e",
}
_SHOWN_MOVES = 3


def _clock(game: Game, color: chess.Color) -> str:
    minutes, seconds = divmod(round(game.clock.left_s(color), 1), 60)
    return f"{minutes:.0f}:{seconds:04.1f}"


def _last_moves(board: chess.Board, plies: int) -> str:
    earlier = board.copy(stack=plies)
    moves = [earlier.pop() for _ in range(len(earlier.move_stack))]
    return earlier.variation_san(reversed(moves))


class PlainLines:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._printed_plies = 0

    def draw(self, search: SearchResult | None) -> None:
        game = self._game
        if len(game.moves) == self._printed_plies:
            return
        self._printed_plies = len(game.moves)
        clocks = f"{_clock(game, chess.WHITE)} {_clock(game, chess.BLACK)}"
        line = f"{_last_moves(game.board, 1):<14}{clocks}"
        if search and game.players[not game.board.turn] == BOT:
            line += f"  score {assess(search).score_text}  depth {search.depth}"
        print(line, flush=True)

    def close(self) -> None:
        print(self._game.board)


class LiveBoard:
    """The board is drawn from the bot's side."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._color = game.color_of(BOT)
        self._live = Live(auto_refresh=False)
        self._live.start()
        self._has_unicode = self._live.console.encoding.startswith("utf")

    def draw(self, search: SearchResult | None) -> None:
        layout = Table.grid(padding=(0, 3))
        layout.add_row(self._board(), self._panel(search))
        self._live.update(Padding(layout, 1, expand=False), refresh=True)

    def close(self) -> None:
        self._live.stop()

    def _board(self) -> Text:
        files = range(8) if self._color else range(7, -1, -1)
        text = Text()
        for rank in reversed(files):
            text.append(f"{rank + 1} ", "dim")
            for file in files:
                text.append(*self._square(chess.square(file, rank)))
            text.append("\n")
        return text.append("  " + "".join(f" {chess.FILE_NAMES[file]} " for file in files), "dim")

    def _square(self, square: chess.Square) -> tuple[str, str]:
        board = self._game.board
        shade = "light" if chess.BB_SQUARES[square] & chess.BB_LIGHT_SQUARES else "dark"
        if board.move_stack and square in (board.peek().from_square, board.peek().to_square):
            shade = f"moved {shade}"
        if (piece := board.piece_at(square)) is None:
            return "   ", f"on {_SQUARES[shade]}"
        # The solid figures, in two colours, read better than the outlined ones.
        figure = chess.Piece(piece.piece_type, chess.BLACK).unicode_symbol()
        ink = "#ffffff" if piece.color else "#000000"
        return f" {figure if self._has_unicode else piece.symbol()} ", f"{ink} on {_SQUARES[shade]}"

    def _panel(self, search: SearchResult | None) -> Group:
        thought = ["", ""]
        if search:
            speed = f"{search.nodes_per_second / 1e6:.1f} million nodes a second"
            thought = [f"score {assess(search).score_text}   depth {search.depth}", speed]
        moves = _last_moves(self._game.board, 2 * _SHOWN_MOVES)
        lines = ["", moves, "", *thought, ""]
        return Group(self._player(not self._color), *map(Text, lines), self._player(self._color))

    def _player(self, color: chess.Color) -> Text:
        user = self._game.players[color]
        clock_style = "reverse" if self._game.is_turn_of(user) else "dim"
        return Text.assemble(
            (f" {_clock(self._game, color)} ", clock_style), " ", (user.name, "bold")
        )


Display = LiveBoard | PlainLines
