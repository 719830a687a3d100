"""The words of the chat's replies. None begins with `!`, and each fits in one line of the chat."""

from collections.abc import Sequence

import chess

import engine
from bot.lichess.limits import MAX_CHAT_CHARACTERS
from bot.lichess.variants import Variant
from bot.model.records import Source
from bot.model.strength import Strength
from engine import FULL_STRENGTH, RATINGS, Explanation, SearchResult

HELP = (
    "In casual games: !why !threat !hint !rating 1500 !level 3 !easier !harder. After a game:"
    " !review. Also !eval !pv !wait !name !queue !ping."
)
NO_ANALYSIS = "I keep my analysis to myself in a rated game."
NO_OPINION = "I cannot judge this position."
STRENGTH_IS_FIXED = "Only my opponent can change my strength, and only in a casual game."
ENGINE_IS_FIXED = "The engine that I play with has only one strength."
NO_SCORE = "My engine gave no score for its last move."
NO_COACH = "I can explain only standard chess and Chess960."
NO_SUCH_STRENGTH = (
    f"Give a rating from {RATINGS[0]} to {RATINGS[-1]}, as in !rating 1500, or a level from 1 to"
    f" {FULL_STRENGTH}, which is full strength. With !rating auto I forget your choice."
)
TOO_BUSY = "My games leave me no time for that just now."
NO_MOVE_YET = "I have not moved yet."
NOT_YOUR_TURN = "Ask me when it is my opponent's turn."
REVIEW_AFTERWARDS = "I will review the game as soon as it is over."
NO_REVIEW = "I review a game only for the person who plays me, in the players' chat."
NO_NEED_TO_WAIT = "I only wait for my opponent's first move."
NO_ABORT = "Take your time: I will not abort this game."

_EVALUATIONS = {"network": "neural network", "classical": "classical evaluation"}
_UNSEARCHED_MOVES: dict[Source | None, str] = {
    "forced": "was forced",
    "book": "came from my opening book",
    "cloud": "came from Lichess's cloud analysis",
    "explorer": "came from Lichess's opening explorer",
    "tablebase": "came from a tablebase",
}


def name(account: str, playing_at: Strength, variant: Variant, external_engine: str | None) -> str:
    how = f"I play with {external_engine}." if external_engine else strength(playing_at, variant)
    return f"I am {account}, run by Zeitnot {engine.__version__}. {how}"


def strength(playing_at: Strength, variant: Variant) -> str:
    if playing_at.is_full:
        return "My level is full strength."
    level = f"My level is {playing_at.level} of {FULL_STRENGTH}."
    if not variant.has_usual_rules:
        return f"{level} I imitate ratings only in standard chess and Chess960."
    if not playing_at.rating:
        return f"{level} That is stronger than any rating that I imitate."
    imitation = f"I play like a Lichess player rated {playing_at.rating}."
    return (
        f"{level} {imitation}" if playing_at == Strength.of_level(playing_at.level) else imitation
    )


def no_step(playing_at: Strength) -> str:
    if playing_at.is_full:
        return "I am at full strength already."
    return f"{playing_at.number} is my lowest {'rating' if playing_at.rating else 'level'}."


def ping(lag_ms: int) -> str:
    return f"Pong. I allow {lag_ms} ms for each move to reach the server."


def waiting(seconds: float) -> str:
    return f"I will wait {max(0, round(seconds))} seconds for your first move."


def queue(names: Sequence[str]) -> str:
    if not names:
        return "Nobody is waiting to play me."
    return _as_many_as_fit(f"{len(names)} waiting: ", names, ", ")


def no_search(last_source: Source | None) -> str:
    """`last_source` is that of the game's last move, if it was ours."""
    cause = _UNSEARCHED_MOVES.get(last_source)
    reason = f"My last move {cause}, so " if cause else ""
    return f"{reason}I have no search of this position."


def own_means(found: SearchResult, plays_by: str, explanation: Explanation) -> str:
    """Name what the built-in engine's score rests on."""
    if found.table_result is not None:
        return "my tablebases"
    return f"my {_EVALUATIONS['classical' if explanation.network.is_replaced else plays_by]}"


def evaluation(
    found: SearchResult, means: str, has_moved: bool, is_full: bool, variant: Variant
) -> str:
    """`has_moved` tells that the search's move is on the board, and so no longer part of a mate."""
    wins = "mate" if variant.has_usual_rules else "win"
    if found.mate_in is None:
        unit = " pawns" if variant.has_usual_rules else ""
        verdict = f"I make it {found.score_cp / 100:+.2f}{unit} for me"
    elif found.mate_in > 0:
        # In Antichess the opponent's move ends the game, so none of ours may be left.
        verdict = f"I {wins} in {left}" if (left := found.mate_in - has_moved) else "I have won"
    else:
        verdict = f"My opponent can {wins} in {-found.mate_in}"
    search = f"a search to depth {found.depth} with {means}" if found.depth else f"that of {means}"
    if not is_full:
        how = "choose my moves as people do" if variant.has_usual_rules else "play weaker moves too"
        return f"{verdict}, by {search}. I {how}, though."
    return f"{verdict}. That is the number I play by: {search}."


def line(board: chess.Board, found: SearchResult) -> str:
    words = board.variation_san(found.pv).replace(". ", ".").split()
    return _as_many_as_fit("I expect ", words, " ")


def _as_many_as_fit(start: str, items: Sequence[str], separator: str) -> str:
    text = start + items[0]
    for item in items[1:]:
        if len(text + separator + item) >= MAX_CHAT_CHARACTERS:
            break
        text += separator + item
    return text + "."
