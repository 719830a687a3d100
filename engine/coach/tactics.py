"""What a line achieves by force: a mate or material, and by which motifs."""

from dataclasses import dataclass, replace

import chess

from engine.coach.game_scores import ScoredLine, Searcher, best_line, lengthened
from engine.coach.geometry import after, enemies_attacked, threatens, value_at
from engine.coach.material import balance, gain_of, what_is_won
from engine.coach.mates import mate_pattern
from engine.coach.motifs import PIECE_VALUE, Arrow, Motif, motifs_in
from engine.coach.scale import LONGEST_JUDGED_MATE
from engine.coach.variation import Variation
from engine.results import moves_to_mate

# A pawn cannot account for more than this.
MOST_CP_FOR_A_PAWN = 250
LEAST_CP_FOR_MATERIAL = 60
# These are the most plies for a gain of so many pawns. A motif counts as one more.
LONGEST_BY_SIZE = {1: 5, 2: 7, 3: 10, 4: 12}
SIDE_LINE_NODES = 20_000
# A capture that the defender declines is explained only this early in the line.
LAST_DECLINED_PLY = 3
LONGEST_EXCHANGE = 8


@dataclass(frozen=True)
class Tactic:
    # It ends with the mate, or with the last capture that counts.
    line: Variation
    # Material is counted from this position.
    start: chess.Board
    mate_in: int | None
    pawns: int
    motifs: tuple[Motif, ...] = ()
    # This shows why the defender declines an obvious capture. Its line has that capture.
    side_line: "Tactic | None" = None
    declined_at: int = 0

    @property
    def wins(self) -> bool:
        return bool(self.mate_in or (self.pawns > 0 and self.line))

    @property
    def lead(self) -> int:
        """How many pawns the attacker is ahead at the end."""
        return balance(self.start, self.line.attacker) + self.pawns

    @property
    def spoils(self) -> str:
        """An earlier capture is counted only if the piece that made it is taken in this line."""
        board = self.line.boards[0]
        is_exchange = (
            board.move_stack and self.line.capture_of(board.peek().to_square, 0) is not None
        )
        return what_is_won(self.start if is_exchange else board, self.line.boards[-1], board.turn)

    @property
    def main_motif(self) -> Motif | None:
        """A motif is beside the point if the first move simply takes more."""
        if not self.motifs:
            return None
        motif, victim = self.motifs[0], self.line.victim(0)
        is_free = victim is not None and self.line.victim(1) != victim
        first = value_at(self.line.boards[0], victim) if victim is not None and is_free else 0
        return motif if motif.prize >= first and not motif.is_aside else None

    @property
    def motif_names(self) -> tuple[str, ...]:
        names: list[str | None] = [motif.name for motif in self.motifs]
        if self.mate_in:
            pattern = mate_pattern(self.line.boards[-1])
            names = ["mate", pattern and pattern.motif, *names]
        if self.side_line:
            names += [name for name in self.side_line.motif_names if name != "mate"]
        return tuple(dict.fromkeys(filter(None, names)))

    @property
    def arrows(self) -> tuple[Arrow, ...]:
        """These are the attacker's moves up to the main motif, and then that motif's own."""
        motif = self.main_motif
        last, own = (motif.at, motif.arrows) if motif else (0, ())
        moves = self.line.moves[: last + 1 : 2]
        return (*((move.from_square, move.to_square) for move in moves), *own)


def find_tactic(
    searcher: Searcher, board: chess.Board, scored: ScoredLine, start: chess.Board, worth_cp: int
) -> Tactic:
    """`start` is `board`, or the position before the captures that this line answers.

    `worth_cp` is what the line is worth by the search, which tells how great a gain to look for.
    """
    enough = min(1 + worth_cp // MOST_CP_FOR_A_PAWN, PIECE_VALUE)
    line = Variation(board, scored.moves)
    tactic = _tactic_in(line, scored.score_cp, start, enough)
    if not tactic.wins or tactic.mate_in:
        return tactic
    nothing = Tactic(line.cut(0), start, None, 0)
    # If so much material is worth so little, it is paid for, or is lost again beyond the line.
    if min(tactic.pawns, tactic.lead) > 1 and scored.score_cp < LEAST_CP_FOR_MATERIAL:
        return nothing
    if not (declined := _declined_capture(line, tactic)):
        return tactic
    at, capture = declined
    taken = after(line.boards[at], capture)
    if not (answer := best_line(searcher, taken, SIDE_LINE_NODES)):
        return tactic
    answer = lengthened(searcher, taken, answer)
    for move in reversed((*line.moves[:at], capture)):
        answer = answer.after(move)
    side_line = _tactic_in(Variation(board, answer.moves), answer.score_cp, start, enough=1)
    if side_line.wins and len(side_line.line) > at + 1:
        # Where the obvious capture loses at most a pawn more, its line shows the idea best.
        is_as_good = not side_line.mate_in and side_line.pawns <= tactic.pawns + 1
        if is_as_good and side_line.main_motif and not tactic.main_motif:
            return side_line
        return replace(tactic, side_line=side_line, declined_at=at)
    # The defender could keep the material, and gives it up by choice.
    return tactic if tactic.motifs else nothing


def _tactic_in(line: Variation, score_cp: int, start: chess.Board, enough: int) -> Tactic:
    tactic = _material_won(line, start, enough)
    mate_in = moves_to_mate(score_cp) or 0
    is_whole_mate = len(line) == 2 * mate_in - 1 and line.boards[-1].is_checkmate()
    # Winning a piece at once is easier to learn from than the long mate that follows.
    if is_whole_mate and (mate_in <= LONGEST_JUDGED_MATE or tactic.pawns < PIECE_VALUE):
        return Tactic(line, start, mate_in, 0, _motifs(line, start))
    if not tactic.wins and start is not line.boards[0]:
        # A combination that only wins back what was taken is a reason too. A recapture is not.
        regained = _material_won(line, line.boards[0], enough)
        if regained.wins and (motifs := _motifs(regained.line, start)):
            return replace(regained, motifs=motifs)
    return tactic


def _material_won(line: Variation, start: chess.Board, enough: int) -> Tactic:
    gain = gain_of(line, start, enough)
    line = line.cut(gain.plies)
    if gain.pawns <= 0:
        return Tactic(line, start, None, gain.pawns)
    motifs = _motifs(line, start)
    quiet_moves = sum(not is_forcing(line, at) for at in range(0, len(line), 2))
    # No player could see a small gain coming that lies behind many moves, or behind quiet ones.
    size = min(gain.pawns, PIECE_VALUE) + bool(motifs)
    if (quiet_moves < size and len(line) <= LONGEST_BY_SIZE[size]) or any(
        motif.name == "promotion" for motif in motifs
    ):
        return Tactic(line, start, None, gain.pawns, motifs)
    return Tactic(line.cut(0), start, None, 0)


def is_forcing(line: Variation, at: int) -> bool:
    """Whether the move checks, takes, or attacks something that is worth taking."""
    board, square = line.boards[at + 1], line.moves[at].to_square
    if board.is_check() or line.changes_material(at):
        return True
    return any(threatens(board, square, each) for each in enemies_attacked(board, square))


def _motifs(line: Variation, start: chess.Board) -> tuple[Motif, ...]:
    """A piece that has just taken its equal, and is taken back, was not hanging."""
    if not line:
        return ()
    square = line.moves[0].to_square
    taken = value_at(start, square) if start.color_at(square) == line.attacker else 0
    is_retaken = taken >= value_at(line.boards[0], square)
    return tuple(m for m in motifs_in(line) if not (is_retaken and m.name == "hanging_piece"))


def _declined_capture(line: Variation, tactic: Tactic) -> tuple[int, chess.Move] | None:
    """Return the first obvious capture that the defender does not make, with its index."""
    for at in range(1, min(LAST_DECLINED_PLY, len(tactic.line), len(line) - 1) + 1, 2):
        board, offered = line.boards[at], line.moves[at - 1].to_square
        captures = board.generate_legal_moves(to_mask=chess.BB_SQUARES[offered])
        capture = min(captures, key=lambda move: value_at(board, move.from_square), default=None)
        if (
            capture
            and line.victim(at) != offered
            and threatens(board, capture.from_square, offered)
        ):
            return at, capture
    return None


def exchange_start(board: chess.Board, move: chess.Move) -> chess.Board:
    """If `move` takes back, return the position before that exchange began, or else `board`."""
    start, earlier = board, board.copy(stack=LONGEST_EXCHANGE)
    while earlier.move_stack and earlier.peek().to_square == move.to_square:
        last = earlier.pop()
        if not earlier.is_capture(last):
            break
        start = earlier.copy(stack=False)
    return start
