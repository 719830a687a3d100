"""At what strength a game is played, and whether the bot gives odds in it."""

import chess

from bot.config import Pairing
from bot.config.engine import EngineSettings
from bot.model.strength import Strength
from engine import FULL_STRENGTH, RATINGS

# `!easier` and `!harder` change the rating by this much.
RATING_STEP = 200
# An anonymous person has no rating, and is taken to have the one with which Lichess starts people.
UNRATED = 1500
# With fewer pieces than this, pawns and king aside, a bot that gave odds plays as it always does.
FEWEST_PIECES_FOR_ODDS = 2


def configured_strength(settings: EngineSettings, game: Pairing) -> Strength:
    if isinstance(rating := settings.rating_in_effect, int):
        return Strength.of_rating(rating)
    if rating == "opponent" and (game.opponent, game.mode) == ("human", "casual"):
        return Strength.of_rating(game.rating or UNRATED)
    return Strength.of_level(settings.level_in_effect)


def read_strength(text: str) -> Strength | None:
    return (
        Strength.of_number(int(text))
        if text.isascii() and text.isdigit() and len(text) < 10
        else None
    )


def easier(strength: Strength) -> Strength:
    if strength.rating:
        return Strength.of_rating(strength.rating - RATING_STEP)
    return Strength.of_level(max(strength.level - 1, 1))


def harder(strength: Strength) -> Strength:
    if strength.rating and strength.rating < RATINGS[-1]:
        return Strength.of_rating(strength.rating + RATING_STEP)
    return Strength.of_level(min(strength.level + 1, FULL_STRENGTH))


def can_play_for_odds(board: chess.Board, color: chess.Color) -> bool:
    """Keeping pieces on makes sense only while both sides have some."""
    has_enough = _pieces(board, color).bit_count() >= FEWEST_PIECES_FOR_ODDS
    return has_enough and _pieces(board, not color) != chess.BB_EMPTY


def is_odds_position(start: chess.Board, color: chess.Color) -> bool:
    """Whether this is the usual starting position, but for pieces that `color` lacks."""
    usual = chess.Board()
    is_part_of_usual = start.piece_map().items() <= usual.piece_map().items()
    is_theirs_whole = start.occupied_co[not color] == usual.occupied_co[not color]
    return is_part_of_usual and is_theirs_whole and _pieces(start, color) != _pieces(usual, color)


def _pieces(board: chess.Board, color: chess.Color) -> chess.Bitboard:
    return board.occupied_co[color] & ~board.pawns & ~board.kings
