"""Finds what a line wins, and the move by which it has been won."""

from collections import Counter
from typing import NamedTuple

import chess

from engine.coach.geometry import VALUES, enemies_attacked, threatens
from engine.coach.variation import Variation
from engine.coach.words import listed

# What is won later than this is too far from the move to be its reason.
LONGEST_TACTIC = 12
# A gain must last for this many plies, or it is only one half of an exchange.
LASTING_PLIES = 6

_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class Gain(NamedTuple):
    pawns: int
    plies: int


def balance(board: chess.Board, color: chess.Color) -> int:
    return sum(
        value * (len(board.pieces(piece_type, color)) - len(board.pieces(piece_type, not color)))
        for piece_type, value in VALUES.items()
    )


def quiet_points(line: Variation) -> list[int]:
    """Return the indices of the positions in which no capture or check is under way."""
    return [index for index in range(len(line) + 1) if _is_quiet(line, index)]


def _is_quiet(line: Variation, index: int) -> bool:
    board = line.boards[index]
    if index < len(line):
        is_checked_in_vain = board.is_check() and index > 0 and not line.changes_material(index - 1)
        return not line.changes_material(index) and not is_checked_in_vain
    ours = chess.SquareSet(board.occupied_co[board.turn])
    return not any(
        threatens(board, square, victim)
        for square in ours
        for victim in enemies_attacked(board, square)
    )


def gain_of(line: Variation, start: chess.Board, enough: int) -> Gain:
    """Return what the attacker has won since `start`, which is negative for a loss.

    A side that is losing goes on to lose more, so the first gain of `enough` pawns is the one.
    """
    before = balance(start, line.attacker)
    gains = {at: balance(line.boards[at], line.attacker) - before for at in quiet_points(line)}
    lasting = {
        at: min(gain for later, gain in gains.items() if at <= later <= at + LASTING_PLIES)
        for at in gains
        if at <= LONGEST_TACTIC
    }
    if not lasting:
        return Gain(0, 0)
    enough = min(enough, max(lasting.values()))
    enough_at = [at for at, gain in lasting.items() if gain >= enough]
    # A pawn that is lost elsewhere a little later is no part of the tactic.
    plies = next((at for at in enough_at if gains[at] <= lasting[at] + 1), enough_at[0])
    pawns = lasting[plies]
    while plies and not line.changes_material(plies - 1):
        plies -= 1
    return Gain(pawns, plies)


def what_is_won(start: chess.Board, end: chess.Board, winner: chess.Color) -> str:
    """Return words such as `wins a rook for a knight`."""
    won, given = _lost(start, end, not winner), _lost(start, end, winner)
    if given[chess.QUEEN] < 0 and min(won.values()) >= 0:
        return "gets a new queen"
    if min(*won.values(), *given.values()) < 0:
        return "wins material"
    won, given = won - given, given - won
    for one, other in ((chess.KNIGHT, chess.BISHOP), (chess.BISHOP, chess.KNIGHT)):
        traded = min(won[one], given[other])
        won, given = won - Counter({one: traded}), given - Counter({other: traded})
    if won == {chess.ROOK: 1} and given in ({chess.KNIGHT: 1}, {chess.BISHOP: 1}):
        return "wins the exchange"
    if len(won) + len(given) > 3:
        return "wins material"
    return f"wins {_named(won)} for {_named(given)}" if given else f"wins {_named(won)}"


def _lost(start: chess.Board, end: chess.Board, color: chess.Color) -> Counter[chess.PieceType]:
    return Counter(
        {each: len(start.pieces(each, color)) - len(end.pieces(each, color)) for each in VALUES}
    )


def _named(pieces: Counter[chess.PieceType]) -> str:
    return listed(_counted(each, pieces[each]) for each in sorted(pieces, reverse=True))


def _counted(piece_type: chess.PieceType, count: int) -> str:
    name = chess.piece_name(piece_type)
    if count > 1:
        return f"{_NUMBERS[count - 2]} {name}s"
    return f"the {name}" if piece_type == chess.QUEEN else f"a {name}"
