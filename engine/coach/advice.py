"""Advice on one position: what the last move does, what it threatens, and what to play."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import chess

from engine.coach.game_scores import GameScores, ScoredLine, Searcher, best_line, lengthened
from engine.coach.geometry import after, is_en_prise, value_at
from engine.coach.quiet_moves import attacks_of, positional_deeds
from engine.coach.scale import LONGEST_JUDGED_MATE, Judgement, judge
from engine.coach.tactic_words import tactic_phrase
from engine.coach.tactics import Tactic, exchange_start, find_tactic, is_forcing
from engine.coach.variation import Variation
from engine.coach.words import piece
from engine.explanation.verdicts import verdict_of
from engine.results import moves_to_mate

HINT_NODES = 400_000
THREAT_NODES = 60_000
# A free move is worth something by itself, so a threat to a pawn must gain more than this.
LEAST_THREAT_CP = 70
LONGEST_THREAT, LONGEST_THREAT_TO_A_PAWN = 5, 3
MOST_DEEDS = 2
EXPECTED_PLIES = 4


@dataclass(frozen=True)
class Purpose:
    """What a move does."""

    # This is the move with its number.
    label: str
    # Each can follow the move in a sentence, as in `threatens 5. Nxe5, which wins a pawn`.
    deeds: tuple[str, ...]
    # These are the search's verdict on the position after the move, and the line that it expects.
    verdict: str
    expected: str
    judgement: Judgement | None = None

    @property
    def text(self) -> str:
        if not self.deeds:
            return f"After {self.label}, the best play is {self.expected}." if self.expected else ""
        first, *others = self.deeds
        if others and ("," in first or len(first.split()) > 6):
            return f"{self.label} {first}. It also {others[0]}."
        return f"{self.label} {' and '.join(self.deeds)}."


@dataclass(frozen=True)
class Hint:
    # This is the piece to move, as in `the knight on f3`.
    piece: str
    purpose: Purpose


def last_moves_purpose(searcher: Searcher, board: chess.Board) -> Purpose:
    # This search comes first, so that a new engine finds the threat that `threat` would.
    threatened = _last_moves_threat(searcher, board)
    before = board.copy()
    scores = GameScores(searcher, [before, board], [before.pop()])
    for _ in scores.search():
        pass
    played = scores.played(0)
    purpose = _purpose(searcher, before, played, threatened)
    return replace(purpose, judgement=judge(scores.best[0].score_cp, played.score_cp))


def hint(searcher: Searcher, board: chess.Board) -> Hint | None:
    """Return None if there is no legal move."""
    if not (best := best_line(searcher, board, HINT_NODES)):
        return None
    move = best.moves[0]
    threatened = _threat(searcher, after(board, move), best.score_cp)
    return Hint(piece(board, move.from_square), _purpose(searcher, board, best, threatened))


def threat(searcher: Searcher, board: chess.Board) -> str | None:
    """Say what the side that has just moved would win with another move."""
    tactic = _last_moves_threat(searcher, board)
    return tactic_phrase(tactic) if tactic else None


def _last_moves_threat(searcher: Searcher, board: chess.Board) -> Tactic | None:
    defence = best_line(searcher, board, THREAT_NODES)
    return _threat(searcher, board, -defence.score_cp) if defence else None


def _threat(searcher: Searcher, board: chess.Board, score_cp: int) -> Tactic | None:
    """`score_cp` is what the side that has just moved gets against the best defence."""
    if board.is_check() or not any(board.legal_moves):
        return None
    passed = after(board, chess.Move.null()).copy(stack=False)
    if not (free := best_line(searcher, passed, THREAT_NODES)):
        return None
    gain_cp = max(free.score_cp - score_cp, 0)
    tactic = find_tactic(searcher, passed, lengthened(searcher, passed, free), passed, gain_cp)
    if tactic.mate_in:
        return tactic if tactic.mate_in <= LONGEST_JUDGED_MATE else None
    if tactic.pawns > 1:
        is_real = len(tactic.line) <= LONGEST_THREAT
    else:
        is_real = gain_cp >= LEAST_THREAT_CP and len(tactic.line) <= LONGEST_THREAT_TO_A_PAWN
    return tactic if tactic.wins and is_real else None


def _purpose(
    searcher: Searcher, board: chess.Board, scored: ScoredLine, threatened: Tactic | None
) -> Purpose:
    scored = lengthened(searcher, board, scored)
    line = Variation(board, scored.moves)
    deeds = _forced_win(searcher, board, scored) or _deeds(searcher, board, scored, threatened)
    expected = line.san(1 + EXPECTED_PLIES, 1)
    return Purpose(line.san(1), tuple(islice(deeds, MOST_DEEDS)), _verdict(board, scored), expected)


def _verdict(board: chess.Board, scored: ScoredLine) -> str:
    for_white = scored.score_cp if board.turn == chess.WHITE else -scored.score_cp
    if moves_to_mate(for_white):
        return f"{'White' if for_white > 0 else 'Black'} has a forced mate"
    return verdict_of(for_white)


def _forced_win(searcher: Searcher, board: chess.Board, scored: ScoredLine) -> list[str]:
    move = scored.moves[0]
    tactic = find_tactic(searcher, board, scored, exchange_start(board, move), worth_cp=0)
    line, motif = tactic.line, tactic.main_motif
    if tactic.mate_in == 1:
        return ["is checkmate"]
    if tactic.mate_in and tactic.mate_in <= LONGEST_JUDGED_MATE:
        return [f"forces mate: {line.san(start=1)}"]
    if tactic.mate_in or not tactic.wins or len(line) > LONGEST_THREAT or not is_forcing(line, 0):
        return []
    if motif and motif.at:
        return [f"prepares {line.san(motif.at + 1, 1)}, which {motif.deed}"]
    if motif and motif.name in ("hanging_piece", "promotion"):
        return [motif.deed]
    if motif:
        return [motif.deed, tactic.spoils]
    if len(line) > 1:
        return [f"{tactic.spoils} after {line.san(start=1)}"]
    is_free = tactic.start is board and board.piece_at(move.to_square)
    return [f"wins {piece(board, move.to_square)}"] if is_free else []


def _deeds(
    searcher: Searcher, board: chess.Board, scored: ScoredLine, threatened: Tactic | None
) -> Iterator[str]:
    """Yield what the move does, the most pressing first."""
    move, moved = scored.moves[0], after(board, scored.moves[0])
    if board.is_capture(move):
        yield _capture(board, move)
    elif board.is_check():
        yield "gets out of check"
    elif value_at(board, move.from_square) > 1 and is_en_prise(board, move.from_square):
        if not board.is_castling(move) and not is_en_prise(moved, move.to_square):
            yield f"moves {piece(board, move.from_square)} out of attack"
    elif parried := _parried(searcher, board, scored):
        yield f"meets the threat of {parried.line.san(1)}"
    if moved.is_check():
        yield "gives check"
    elif threatened:
        yield f"threatens {tactic_phrase(threatened)}"
    else:
        yield from attacks_of(board, move)
    yield from positional_deeds(board, move)


def _capture(board: chess.Board, move: chess.Move) -> str:
    if board.is_en_passant(move):
        return "takes the pawn en passant"
    verb = "takes" if exchange_start(board, move) is board else "takes back"
    return f"{verb} {piece(board, move.to_square)}"


def _parried(searcher: Searcher, board: chess.Board, scored: ScoredLine) -> Tactic | None:
    """Return a threat that the opponent had before the move, and that no longer works."""
    if not (tactic := _threat(searcher, board, -scored.score_cp)):
        return None
    moved, attempt = after(board, scored.moves[0]), tactic.line.moves[0]
    if not moved.is_legal(attempt):
        return tactic
    tried = after(moved, attempt)
    if not (answer := best_line(searcher, tried, THREAT_NODES // 2)):
        return None if tried.is_checkmate() else tactic
    line = lengthened(searcher, tried, answer).after(attempt)
    return None if find_tactic(searcher, moved, line, moved, worth_cp=0).wins else tactic
