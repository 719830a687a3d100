"""A game in the sandbox, written down as it goes: for the page, and as PGN."""

from datetime import UTC, datetime

import chess
import chess.pgn

from bot.sandbox import Game
from bot.store.pgn import termination_of
from bot.web.positions import step_at, take_step
from bot.web.visit import Json

_VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}


class Scoresheet:
    def __init__(self, game: Game, bots_color: chess.Color, level: int) -> None:
        self._game = game
        self._bots_color = bots_color
        self.level = level
        # Each change by `!level`, as the number of plies before it and the level until then.
        self._earlier_levels: list[tuple[int, int]] = []
        self._board = game.board.root()
        self.steps = [step_at(self._board) | _material(self._board)]
        self._clocks_s: list[float] = []
        game.watchers.append(self._catch_up)

    @property
    def result(self) -> str:
        if self._game.status in ("started", "aborted"):
            return "*"
        return {chess.WHITE: "1-0", chess.BLACK: "0-1", None: "1/2-1/2"}[self._game.winner]

    def note_level(self, level: int) -> None:
        if level != self.level and self._clocks_s:
            self._earlier_levels.append((len(self._clocks_s), self.level))
        self.level = level

    def ending(self) -> str:
        game = self._game
        if game.status == "aborted":
            return "Game aborted"
        if game.winner is None:
            return "Stalemate" if game.status == "stalemate" else f"Draw {self._cause_of_draw()}"
        winner, loser = (chess.COLOR_NAMES[c].title() for c in (game.winner, not game.winner))
        causes = {"mate": "Checkmate", "outoftime": f"{loser} ran out of time"}
        return f"{causes.get(game.status, f'{loser} resigned')} · {winner} wins"

    def pgn(self) -> str:
        game, terms = self._game, self._game.terms
        record = chess.pgn.Game()
        start = self._board.root()
        start.chess960 = terms.variant == "chess960" or start.has_chess960_castling_rights()
        record.setup(start)
        record.headers.update(
            Event=f"Casual {terms.speed} game",
            Site="Zeitnot",
            Date=f"{datetime.fromtimestamp(game.created_at, UTC):%Y.%m.%d}",
            Round="-",
            White=game.players[chess.WHITE].name,
            Black=game.players[chess.BLACK].name,
            Result=self.result,
            TimeControl="-" if terms.limit_s is None else f"{terms.limit_s}+{terms.increment_s}",
            Termination=termination_of(game.status),
        )
        record.headers[f"{chess.COLOR_NAMES[self._bots_color].title()}Level"] = str(self.level)
        # Of several changes between two moves, the first tells the level that played.
        earlier_levels = dict(reversed(self._earlier_levels))
        node: chess.pgn.GameNode = record
        timed_moves = zip(self._board.move_stack, self._clocks_s, strict=True)
        for plies, (move, clock_s) in enumerate(timed_moves, 1):
            node = node.add_variation(move)
            if plies in earlier_levels:
                node.comments = [f"Level {earlier_levels[plies]} up to here."]
            node.set_clock(None if terms.limit_s is None else int(clock_s))
        return f"{record}\n"

    def _catch_up(self) -> None:
        """The game tells of every move and takeback by itself, so only the lengths can differ."""
        moves = self._game.board.move_stack
        while len(self._clocks_s) > len(moves):
            self._board.pop()
            del self.steps[-1], self._clocks_s[-1]
            self._earlier_levels = [(min(at, len(moves)), was) for at, was in self._earlier_levels]
        for move in moves[len(self._clocks_s) :]:
            self._clocks_s.append(self._game.clock.left_s(self._board.turn))
            self.steps.append(take_step(self._board, move) | _material(self._board))

    def _cause_of_draw(self) -> str:
        if self._game.status == "outoftime":
            return "as time ran out"
        if self._board.is_insufficient_material():
            return "by insufficient material"
        if self._board.is_repetition():
            return "by repetition"
        if self._board.is_fifty_moves():
            return "by the fifty-move rule"
        return "by agreement" if self._game.draw_offers else "by the length of the game"


def _material(board: chess.Board) -> Json:
    """The men that White has more of, or fewer, and what they come to in pawns."""
    surplus = {
        kind: len(board.pieces(kind, chess.WHITE)) - len(board.pieces(kind, chess.BLACK))
        for kind in reversed(_VALUES)
    }
    return {
        "surplus": {chess.piece_name(kind): count for kind, count in surplus.items() if count},
        "lead": sum(_VALUES[kind] * count for kind, count in surplus.items()),
    }
