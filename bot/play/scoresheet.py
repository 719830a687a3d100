"""A game in the sandbox, written down as it goes: for the page, and as PGN."""

import chess

from bot.analysis.positions import step_at, take_step
from bot.model.pgn import as_pgn
from bot.model.records import GameRecord, MoveRecord
from bot.model.strength import Strength
from bot.policy.actions import result_for
from bot.sandbox import Game
from bot.sandbox.endings import is_dead
from bot.web.page_socket import Json

_VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
_VARIANT_ENDS = {
    "antichess": "{winner} has no move left",
    "atomic": "{loser}'s king exploded",
    "horde": "The horde is captured",
    "kingOfTheHill": "{winner}'s king is on the hill",
    "racingKings": "{winner}'s king won the race",
    "threeCheck": "Three checks",
}
# In these, a count of the pieces on the board would mislead.
_WITHOUT_MATERIAL = ("antichess", "crazyhouse", "horde")


class Scoresheet:
    def __init__(self, game: Game, bots_color: chess.Color, strength: Strength) -> None:
        self._game = game
        self._bots_color = bots_color
        self.strength = strength
        # Each change in the chat is kept as the number of plies before it and the old strength.
        self._changes: list[tuple[int, Strength]] = []
        self._board = game.board.root()
        self.steps = [step_at(self._board) | _material(self._board)]
        self.clocks_s: list[float] = []
        game.watchers.append(self._catch_up)

    @property
    def result(self) -> str:
        if self._game.status in ("started", "aborted"):
            return "*"
        return {chess.WHITE: "1-0", chess.BLACK: "0-1", None: "1/2-1/2"}[self._game.winner]

    def note_strength(self, strength: Strength) -> None:
        if strength != self.strength and self.clocks_s:
            self._changes.append((len(self.clocks_s), self.strength))
        self.strength = strength

    def ending(self) -> str:
        game = self._game
        if game.status == "aborted":
            return "Game aborted"
        if game.winner is None:
            return "Stalemate" if game.status == "stalemate" else f"Draw {self._cause_of_draw()}"
        winner, loser = (chess.COLOR_NAMES[c].title() for c in (game.winner, not game.winner))
        causes = {
            "mate": "Checkmate",
            "outoftime": f"{loser} ran out of time",
            "variantEnd": _VARIANT_ENDS.get(game.terms.variant, "").format(
                winner=winner, loser=loser
            ),
        }
        return f"{causes.get(game.status, f'{loser} resigned')} · {winner} wins"

    def pgn(self) -> str:
        game, terms, color = self._game, self._game.terms, chess.COLOR_NAMES[self._bots_color]
        winner = None if game.winner is None else chess.COLOR_NAMES[game.winner]
        record = GameRecord(
            id=game.id,
            started_at=game.created_at,
            ended_at=game.created_at,
            account=game.players[self._bots_color].name,
            color=color,
            opponent=game.players[not self._bots_color].name,
            variant=terms.variant,
            initial_fen=terms.fen,
            speed=terms.speed,
            rated=False,
            initial_s=terms.limit_s,
            increment_s=terms.increment_s,
            result=result_for(self._bots_color, game.status, winner),
            status=game.status,
            plies=len(self.clocks_s),
            played_rating=self.strength.rating,
        )
        moves = [
            MoveRecord(move.uci(), None if terms.limit_s is None else int(1000 * clock_s))
            for move, clock_s in zip(self._board.move_stack, self.clocks_s, strict=True)
        ]
        # Of several changes between two moves, the first tells the strength that played.
        remarks = {at - 1: f"Played at {was} up to here." for at, was in self._changes[::-1]}
        tags = {"Site": "Zeitnot", f"{color.title()}Level": self.strength.level}
        return as_pgn(record, moves, "", tags, remarks)

    def _catch_up(self) -> None:
        """The game announces each move and takeback singly, so only the lengths can differ."""
        moves = self._game.board.move_stack
        while len(self.clocks_s) > len(moves):
            self._board.pop()
            del self.steps[-1], self.clocks_s[-1]
            self._changes = [(min(at, len(moves)), was) for at, was in self._changes]
        for move in moves[len(self.clocks_s) :]:
            self.clocks_s.append(self._game.clock.left_s(self._board.turn))
            self.steps.append(take_step(self._board, move) | _material(self._board))

    def _cause_of_draw(self) -> str:
        if self._game.status == "outoftime":
            return "as time ran out"
        if self._board.is_variant_draw():
            return "as both kings arrived"
        if is_dead(self._board) or self._game.status == "insufficientMaterialClaim":
            return "by insufficient material"
        if self._board.is_repetition():
            return "by repetition"
        if self._board.is_fifty_moves():
            return "by the fifty-move rule"
        return "by agreement" if self._game.draw_offers else "by the length of the game"


def _material(board: chess.Board) -> Json:
    """Count the pieces that White has more of, or fewer, and their value in pawns."""
    if board.uci_variant in _WITHOUT_MATERIAL:
        return {}
    surplus = {
        kind: len(board.pieces(kind, chess.WHITE)) - len(board.pieces(kind, chess.BLACK))
        for kind in reversed(_VALUES)
    }
    return {
        "surplus": {chess.piece_name(kind): count for kind, count in surplus.items() if count},
        "lead": sum(_VALUES[kind] * count for kind, count in surplus.items()),
    }
