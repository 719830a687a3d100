"""Keeps impossible positions away from the kernel, whose arrays have no room for them."""

from collections.abc import Iterator

import chess
import chess.variant

from engine.errors import PositionError
from engine.variants import ANTICHESS, ATOMIC, CRAZYHOUSE, HORDE, RACING_KINGS, Variant, variant_of

SIDES = ((chess.WHITE, "White"), (chess.BLACK, "Black"))
FULL_SET = {chess.PAWN: 16, chess.KNIGHT: 4, chess.BISHOP: 4, chess.ROOK: 4, chess.QUEEN: 2}


def check_position(board: chess.Board) -> None:
    """Raise `PositionError` unless the engine can play from this board."""
    variant = variant_of(board)
    white, black = board.occupied_co[chess.WHITE], board.occupied_co[chess.BLACK]
    by_type = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
    count = board.occupied.bit_count()
    covers_once = (
        sum(by_type) == board.occupied
        and sum(bitboard.bit_count() for bitboard in by_type) == count
    )
    if white & black or white | black != board.occupied or not covers_once or board.occupied >> 64:
        raise PositionError("the board's bitboards contradict each other")
    if causes := list(_impossibilities(board, variant)):
        raise PositionError(f"impossible position: {'; '.join(causes)}")


def _impossibilities(board: chess.Board, variant: Variant) -> Iterator[str]:
    """Yield each fault. This is less strict than python-chess, to allow composed positions."""
    yield from _faults_of_each_side(board, variant)
    horde_behind = board.occupied_co[chess.WHITE] & chess.BB_RANK_1 if variant is HORDE else 0
    if board.pawns & chess.BB_BACKRANKS & ~horde_behind:
        yield "a pawn stands on the first or last rank"
    if board.was_into_check():
        yield "the side not to move is in check"
    # In Atomic, a king that steps away from the other uncovers any number of checks.
    if board.checkers_mask().bit_count() > 2 and variant is not ATOMIC:
        yield "more than two pieces give check"
    if not variant.is_standard:
        yield from _faults_in_variant(board, variant)


def _faults_of_each_side(board: chess.Board, variant: Variant) -> Iterator[str]:
    for (colour, name), most in zip(SIDES, variant.most_pieces, strict=True):
        pieces = board.occupied_co[colour]
        is_horde = variant is HORDE and colour == chess.WHITE
        kings = (pieces & board.kings).bit_count()
        has_exploded = variant is ATOMIC and colour == board.turn and not kings
        if is_horde and kings:
            yield "White has a king, which the horde cannot have"
        elif kings != 1 and not (is_horde or has_exploded or variant is ANTICHESS):
            yield f"{name} has {kings} kings" if kings else f"{name} has no king"
        if pieces.bit_count() > most:
            yield f"{name} has too many pieces ({pieces.bit_count()}, and the most is {most})"
        if (pawns := (pieces & board.pawns).bit_count()) > 8 and not (
            is_horde or variant is CRAZYHOUSE
        ):
            yield f"{name} has too many pawns ({pawns}, and the most is 8)"


def _faults_in_variant(board: chess.Board, variant: Variant) -> Iterator[str]:
    if variant is ANTICHESS and not board.occupied_co[not board.turn]:
        yield "the side that has just moved has no piece"
    if board.clean_castling_rights() & ~usual_castling_rights(board, variant):
        yield castling_rule(variant)
    if variant is RACING_KINGS and board.pawns:
        yield "there are no pawns in Racing Kings"
    if variant is RACING_KINGS and board.is_check():
        yield "there are no checks in Racing Kings"
    if isinstance(board, chess.variant.CrazyhouseBoard):
        yield from _excess_material(board)
    if isinstance(board, chess.variant.ThreeCheckBoard):
        if not all(0 <= left <= 3 for left in board.remaining_checks):
            yield "each side has from 0 to 3 checks left to give"
        elif not any(board.remaining_checks):
            yield "both sides have given three checks"


def castling_rule(variant: Variant) -> str:
    if not variant.has_castling:
        return f"{variant.title} has no castling"
    return f"in {variant.title}, only a king and a rook on their usual squares can castle"


def usual_castling_rights(board: chess.Board, variant: Variant) -> chess.Bitboard:
    """Return the rooks' squares that a variant allows, which need the king on the e-file."""
    white = (
        chess.BB_A1 | chess.BB_H1
        if board.kings & board.occupied_co[chess.WHITE] & chess.BB_E1
        else 0
    )
    black = (
        chess.BB_A8 | chess.BB_H8
        if board.kings & board.occupied_co[chess.BLACK] & chess.BB_E8
        else 0
    )
    return (white | black) & ~promoted_pieces(board) if variant.has_castling else 0


def promoted_pieces(board: chess.Board) -> chess.Bitboard:
    return board.promoted & board.occupied & ~board.pawns & ~board.kings


def _excess_material(board: chess.variant.CrazyhouseBoard) -> Iterator[str]:
    if any(pocket.count(chess.KING) for pocket in board.pockets):
        yield "a pocket holds a king"
    promoted = promoted_pieces(board)
    for piece_type, most in FULL_SET.items():
        pieces = board.pieces_mask(piece_type, chess.WHITE) | board.pieces_mask(
            piece_type, chess.BLACK
        )
        pieces = pieces | promoted if piece_type == chess.PAWN else pieces & ~promoted
        total = pieces.bit_count() + sum(pocket.count(piece_type) for pocket in board.pockets)
        if total > most:
            hint = "a promoted piece counts as a pawn, and has ~ after its letter"
            yield (
                f"the board and the pockets have {total} {chess.piece_name(piece_type)}s,"
                f" and the most is {most} ({hint})"
            )
