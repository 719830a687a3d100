"""Plays pairs of games between two UCI engines: one opening, with each colour."""

import re
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple, Self

import chess
import chess.pgn

import engine
from lab.errors import LabError
from lab.games.adjudication import CAUTIOUS, GameResult
from lab.games.players import Game, Player, PlayerError, RunningPlayer

# An engine that has flagged gets this long to answer, before it counts as hung.
GRACE_S = 10


@dataclass(frozen=True)
class TimeControl:
    """A clock, or else UCI limits for every move."""

    base_s: float = 0
    increment_s: float = 0
    limits: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        if clock := re.fullmatch(r"(\d*\.?\d+)(?:\+(\d*\.?\d+))?", text):
            return cls(float(clock[1]), float(clock[2] or 0))
        if re.fullmatch(r"(nodes|depth|movetime)[ =]\d+", text):
            return cls(limits=text.replace("=", " "))
        raise LabError(f"{text!r} is no pace: write 2+0.02, nodes=20000, depth=8 or movetime=50")

    def go_arguments(self, clocks_s: dict[chess.Color, float]) -> str:
        white, black = (int(1000 * clocks_s[colour]) for colour in (chess.WHITE, chess.BLACK))
        increment = round(1000 * self.increment_s)
        return self.limits or f"wtime {white} btime {black} winc {increment} binc {increment}"


@dataclass(frozen=True)
class PairsJob:
    first: Player
    second: Player
    time_control: TimeControl
    # The openings by pair number. A job holds several, to spread the cost of starting the engines.
    openings: dict[int, str]
    variant: str = "chess"


class PairResult(NamedTuple):
    number: int
    # The first player's points, with White and then with Black.
    points: list[float]
    forfeits: list[str]
    pgn: str


def play_game(
    by_colour: dict[chess.Color, RunningPlayer], game: Game, time_control: TimeControl
) -> GameResult:
    board = game.board
    clocks_s = dict.fromkeys(by_colour, time_control.base_s)
    white_scores: list[int] = []
    while not (outcome := game.outcome()):
        mover, name = board.turn, by_colour[board.turn].name
        try:
            timeout_s = 600 if time_control.limits else clocks_s[mover] + GRACE_S
            reply = by_colour[mover].go(
                game.position, time_control.go_arguments(clocks_s), timeout_s
            )
        except PlayerError as error:
            return GameResult(not mover, str(error), is_forfeit=True)
        if not time_control.limits and reply.elapsed_s > clocks_s[mover]:
            return GameResult(not mover, f"{name} lost on time", is_forfeit=True)
        clocks_s[mover] += time_control.increment_s - reply.elapsed_s
        try:
            move = board.parse_uci(reply.move)
        except ValueError:
            move = chess.Move.null()
        if not move:
            return GameResult(
                not mover, f"{name} played the illegal {reply.move!r}", is_forfeit=True
            )
        game.play(move)
        # In a variant, engines differ too much in what a centipawn means.
        if reply.score is None or board.uci_variant != "chess":
            white_scores.clear()
            continue
        white_scores.append(reply.score if mover == chess.WHITE else -reply.score)
        if game_result := CAUTIOUS.result_of(white_scores):
            return game_result
    return GameResult(outcome.winner, outcome.termination.name.lower().replace("_", " "))


def as_pgn(board: chess.Board, white: str, black: str, number: int, game_result: GameResult) -> str:
    record = chess.pgn.Game.from_board(board)
    result = {chess.WHITE: "1-0", chess.BLACK: "0-1", None: "1/2-1/2"}[game_result.winner]
    record.headers.update(
        White=white,
        Black=black,
        Round=str(number + 1),
        Result=result,
        Termination=game_result.reason,
    )
    return f"{record.accept(chess.pgn.StringExporter())}\n\n"


def play_pairs(job: PairsJob) -> list[PairResult]:
    starts = {
        number: engine.parse_fen(fen, variant=job.variant).board
        for number, fen in job.openings.items()
    }
    chess960 = any(board.chess960 for board in starts.values())
    results = []
    with ExitStack() as running:

        def start_players() -> list[RunningPlayer]:
            running.close()
            players = job.first, job.second
            return [
                running.enter_context(RunningPlayer(p, chess960=chess960, variant=job.variant))
                for p in players
            ]

        first, second = start_players()
        for number, start in starts.items():
            points, forfeits, pgn = [], [], ""
            start.chess960 = chess960
            for colour in (chess.WHITE, chess.BLACK):
                by_colour, game = {colour: first, not colour: second}, Game(start.copy())
                game_result = play_game(by_colour, game, job.time_control)
                points.append(
                    0.5 if game_result.winner is None else float(game_result.winner == colour)
                )
                pgn += as_pgn(
                    game.board, by_colour[True].name, by_colour[False].name, number, game_result
                )
                if game_result.is_forfeit:
                    forfeits.append(game_result.reason)
                    first, second = start_players()
                first.new_game()
                second.new_game()
            results.append(PairResult(number, points, forfeits, pgn))
    return results
