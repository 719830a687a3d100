"""Pawns that cannot move, which decide some draws and stalemates in the variants."""

from ..dialect import inline
from .bitboards import forward, pawn_attacks
from .position import NO_EN_PASSANT, Position, occupied_squares, pieces_of
from .types import BLACK, PAWN, WHITE, Bitboard, Colour


@inline
def are_pawns_stuck(pos: Position, colour: Colour, blockers: Bitboard) -> bool:
    """Return whether each of one side's pawns stands behind a blocker, and can capture nothing."""
    pawns = pieces_of(pos, colour, PAWN)
    moves = (
        forward(colour, pawns) & ~blockers | pawn_attacks(colour, pawns) & pos.by_colour[colour ^ 1]
    )
    return not moves and pos.en_passant == NO_EN_PASSANT


@inline
def has_only_stuck_pawns(pos: Position, colour: Colour) -> bool:
    has_other_pieces = pos.by_colour[colour] & ~pos.by_type[PAWN]
    return not has_other_pieces and are_pawns_stuck(pos, colour, occupied_squares(pos))


@inline
def are_all_pawns_locked(pos: Position) -> bool:
    """Return whether every pawn is stuck behind another."""
    pawns = pos.by_type[PAWN]
    return are_pawns_stuck(pos, WHITE, pawns) and are_pawns_stuck(pos, BLACK, pawns)
