"""Chooses the reason why a move is bad: what it allows, or what it misses."""

from dataclasses import dataclass

import chess

from engine.coach.endings import allowed_draw, lost_pawn_ending, missed_draw, won_pawn_ending
from engine.coach.game_scores import ScoredLine, Searcher, lengthened
from engine.coach.motifs import MATE_VALUE, PIECE_VALUE, Arrow
from engine.coach.positional import find_difference
from engine.coach.tactic_words import afterword, is_plain_capture, tactic_phrase, why_it_falls
from engine.coach.tactics import MOST_CP_FOR_A_PAWN, Tactic, exchange_start, find_tactic
from engine.coach.variation import Variation
from engine.coach.words import Words, piece, sentence

# Beyond this score a game is decided, and more of it says nothing about the size of an error.
DECIDED_CP = 800
SHOWN_PLIES = 8


@dataclass(frozen=True)
class Reason:
    """Where no reason is certain, it has only the lines."""

    better: tuple[chess.Move, ...]
    refutation: tuple[chess.Move, ...]
    text: str | None = None
    cause: str | None = None
    motifs: tuple[str, ...] = ()
    missed_motifs: tuple[str, ...] = ()
    arrows: tuple[Arrow, ...] = ()


def find_reason(
    searcher: Searcher, board: chess.Board, best: ScoredLine, move: chess.Move, reply: ScoredLine
) -> Reason:
    """`best` is the line from `board`, and `reply` the one from the position after `move`."""
    moved = board.copy()
    moved.push(move)
    best, reply = lengthened(searcher, board, best), lengthened(searcher, moved, reply)
    loss_cp = _decided(best.score_cp) + _decided(reply.score_cp)
    allowed = find_tactic(searcher, moved, reply, exchange_start(board, move), loss_cp)
    missed = find_tactic(searcher, board, best, exchange_start(board, best.moves[0]), loss_cp)
    played, better = Variation(board, (move, *reply.moves)), Variation(board, best.moves)
    words = (
        allowed_draw(moved, reply, best.score_cp)
        or (_size(allowed) < PIECE_VALUE and missed_draw(board, best))
        or (_explains(allowed, missed, loss_cp) and _tactical(board, move, allowed, missed))
        or _missed_recapture(board, move, best.moves[0], allowed.lead + missed.lead)
        or lost_pawn_ending(played, -reply.score_cp)
        or won_pawn_ending(better, best.score_cp)
        or _positional(played, better, loss_cp)
    )
    shown = () if missed.wins else reply.moves[:1]
    first_reply = tuple((each.from_square, each.to_square) for each in shown)
    return Reason(
        better=missed.line.moves if missed.wins else best.moves[:SHOWN_PLIES],
        refutation=allowed.line.moves if allowed.wins else reply.moves[:SHOWN_PLIES],
        text=words.text if words else None,
        cause=words.cause if words else None,
        motifs=allowed.motif_names,
        missed_motifs=missed.motif_names,
        arrows=allowed.arrows if allowed.wins else first_reply,
    )


def mate_when_lost(
    searcher: Searcher, board: chess.Board, move: chess.Move, reply: ScoredLine
) -> Reason | None:
    """Show the mate after a move that was hardly worse than any other."""
    moved = board.copy()
    moved.push(move)
    tactic = find_tactic(searcher, moved, reply, exchange_start(board, move), worth_cp=0)
    if not tactic.mate_in:
        return None
    text = _with_afterword(f"In a lost position, this allows {tactic_phrase(tactic)}.", tactic)
    return Reason((), tactic.line.moves, text, None, tactic.motif_names, (), tactic.arrows)


def _decided(score_cp: int) -> int:
    return max(-DECIDED_CP, min(score_cp, DECIDED_CP))


def _explains(allowed: Tactic, missed: Tactic, loss_cp: int) -> bool:
    """Whether the better line ends so much material ahead of the other as the scores say."""
    pawns = allowed.lead + missed.lead
    # More than a pawn that is taken at once is a reason, whatever else the move loses.
    plenty = 2 if allowed.wins and allowed.line.victim(0) is not None else PIECE_VALUE
    is_enough = pawns >= plenty or (pawns > 0 and (pawns + 0.5) * MOST_CP_FOR_A_PAWN >= loss_cp)
    return is_enough or bool(allowed.mate_in or missed.mate_in)


def _size(tactic: Tactic) -> int:
    return MATE_VALUE - tactic.mate_in if tactic.mate_in else tactic.pawns * tactic.wins


def _tactical(
    board: chess.Board, move: chess.Move, allowed: Tactic, missed: Tactic
) -> Words | None:
    lost, not_won = _size(allowed), _size(missed)
    # What the move takes itself is not missed, though another piece should have taken it.
    if len(missed.line) == 1 and not missed.mate_in and missed.line.victim(0) == move.to_square:
        not_won = 0
    if not_won > lost and (missed.mate_in or lost < PIECE_VALUE):
        text, cause = f"This misses {tactic_phrase(missed)}.", _cause("missing", missed)
        if lost >= PIECE_VALUE:
            return Words(f"{text} It also allows {tactic_phrase(allowed)}.", cause)
        return Words(_with_afterword(text, missed), cause)
    if not lost:
        return None
    text, cause = f"This allows {tactic_phrase(allowed)}.", _cause("allowing", allowed)
    if is_plain_capture(allowed):
        why = why_it_falls(board, move, allowed)
        text = sentence(f"{why}: {allowed.line.san()} {allowed.spoils}")
        cause = "leaving a piece to be taken" if lost > 1 else "losing a pawn"
    if not_won >= PIECE_VALUE and not allowed.mate_in:
        return Words(f"{text} It also misses {tactic_phrase(missed)}.", cause)
    return Words(_with_afterword(text, allowed), cause)


def _missed_recapture(
    board: chess.Board, move: chess.Move, better: chess.Move, pawns_lost: int
) -> Words | None:
    square = better.to_square
    if exchange_start(board, better) is board or square == move.to_square or pawns_lost <= 0:
        return None
    text = f"This misses {board.variation_san([better])}, which takes back {piece(board, square)}."
    return Words(text, "not taking back")


def _with_afterword(text: str, tactic: Tactic) -> str:
    return " ".join(filter(None, (text, afterword(tactic))))


def _cause(verb: str, tactic: Tactic) -> str:
    if tactic.mate_in:
        return f"{verb} mate"
    if motif := tactic.main_motif:
        return f"{verb} a {motif.name.removeprefix('relative_').replace('_', ' ')}"
    what = "material" if tactic.pawns > 1 else "a pawn"
    return f"missing the win of {what}" if verb == "missing" else f"losing {what}"


def _positional(played: Variation, better: Variation, loss_cp: int) -> Words | None:
    if not (found := find_difference(played, better, loss_cp)):
        return None
    feature = found.feature
    if found.is_missed:
        opening = f"This misses {better.san(found.plies)}, after which"
    elif found.plies == 1:
        opening = "Now"
    else:
        opening = f"After {played.san(found.plies, 1)},"
    return Words(f"{opening} {feature.words}.", feature.topic)
