"""The words of the chat's replies. None begins with `!`, and each fits in one line of the chat."""

from collections.abc import Sequence

import chess

import engine
from bot.lichess.limits import MAX_CHAT_CHARACTERS
from bot.model.records import Source
from bot.model.strength import Strength
from engine import FULL_STRENGTH, RATINGS, Explanation, SearchResult

HELP = (
    "Commands: !eval, !pv and !why for my opinion; !rating 1500, !level 3, !easier, !harder in"
    " casual games; !wait, !name, !queue, !ping."
)
NO_ANALYSIS = "I keep my analysis to myself in a rated game."
NO_OPINION = "I cannot judge this position."
STRENGTH_IS_FIXED = "Only my opponent can change my strength, and only in a casual game."
NO_SUCH_STRENGTH = (
    f"Give a rating from {RATINGS[0]} to {RATINGS[-1]}, as in !rating 1500, or a level from 1 to"
    f" {FULL_STRENGTH}, which is full strength. With !rating auto I forget your choice."
)
NOT_HOW_I_PLAY = (
    "In this game I choose my moves as people do. What follows is how I judge at full strength."
)
NO_NEED_TO_WAIT = "I only wait for my opponent's first move."
NO_ABORT = "Take your time: I will not abort this game."

_TABLE_RESULTS = {
    2: "I win",
    1: "the fifty-move rule saves my opponent",
    0: "it is a draw",
    -1: "the fifty-move rule saves me",
    -2: "my opponent can win",
}
_EVALUATIONS = {"network": "neural network", "classical": "classical evaluation"}
_UNSEARCHED_MOVES: dict[Source | None, str] = {
    "forced": "was forced",
    "book": "came from my opening book",
    "cloud": "came from Lichess's cloud analysis",
    "explorer": "came from Lichess's opening explorer",
    "tablebase": "came from Lichess's tablebase",
}

MOST_REASONS = 4
# A row that is worth less than this is noise to a person.
LEAST_REASON_CP = 5


def name(account: str, playing_at: Strength) -> str:
    return f"I am {account}, run by Zeitnot {engine.__version__}. {strength(playing_at)}"


def strength(playing_at: Strength) -> str:
    if playing_at.is_full:
        return "My level is full strength."
    level = f"My level is {playing_at.level} of {FULL_STRENGTH}."
    if not playing_at.rating:
        return f"{level} That is stronger than any rating that I imitate."
    imitation = f"I play like a Lichess player rated {playing_at.rating}."
    return (
        f"{level} {imitation}" if playing_at == Strength.of_level(playing_at.level) else imitation
    )


def no_step(playing_at: Strength) -> str:
    if playing_at.is_full:
        return "I am at full strength already."
    return f"{playing_at.rating} is my lowest rating."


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
    return f"{reason}I have no search of this position. Say !why for my first impression."


def evaluation(
    found: SearchResult, explanation: Explanation, has_moved: bool, is_full: bool
) -> str:
    """`has_moved` tells that the search's move is on the board, and so no longer part of a mate."""
    if found.mate_in is None:
        verdict = f"I make it {found.score_cp / 100:+.2f} pawns for me"
    elif found.mate_in > 0:
        verdict = f"I mate in {found.mate_in - has_moved}"
    else:
        verdict = f"My opponent can mate in {-found.mate_in}"
    plays_by = "classical" if explanation.network.is_replaced else explanation.plays_by
    means = _EVALUATIONS[plays_by] if found.table_result is None else "endgame tables"
    search = f"a search to depth {found.depth} with my {means}"
    if not is_full:
        return f"{verdict}, by {search}. I choose my moves as people do, though."
    return f"{verdict}. That is the number I play by: {search}."


def line(board: chess.Board, found: SearchResult) -> str:
    words = board.variation_san(found.pv).replace(". ", ".").split()
    return _as_many_as_fit("I expect ", words, " ")


def why(explanation: Explanation, found: SearchResult | None) -> list[str]:
    """Say the score that the bot plays by, and then the classical evaluation's largest rows."""
    plays_by = f"I play by my {_EVALUATIONS[explanation.plays_by]}. Before any search, it says"
    classical = _advantage(explanation.total)
    second_opinion = _reasons(f"My classical evaluation says {classical}, mainly", explanation)
    if found and found.table_result is not None:
        result = _TABLE_RESULTS[found.table_result]
        return [f"Here I play by my endgame tables, which say that {result}.", second_opinion]
    if explanation.plays_by == "classical":
        return [f"{plays_by} {classical}: {explanation.verdict}.", _reasons("Mainly", explanation)]
    network = explanation.network
    verdict = f"{_advantage(network.score)}: {network.verdict}."
    if network.is_known_ending:
        opening = f"I play by what I know of this ending. Before any search, that says {verdict}"
    elif network.is_replaced:
        opening = f"Here I play by my classical evaluation. Before any search, it says {verdict}"
    else:
        opening = f"{plays_by} {verdict} It gives no reasons."
    return [opening, second_opinion]


def _reasons(start: str, explanation: Explanation) -> str:
    rows = sorted(explanation.terms, key=lambda row: -abs(row.score))[:MOST_REASONS]
    reasons = [
        f"{row.name.lower()} {_advantage(row.score)}"
        for row in rows
        if abs(row.score) >= LEAST_REASON_CP
    ]
    return _as_many_as_fit(f"{start}: ", reasons or ["small things that cancel out"], ", ")


def _advantage(score_cp: int) -> str:
    side = "White" if score_cp > 0 else "Black"
    return f"{abs(score_cp) / 100:.2f} for {side}" if score_cp else "0.00"


def _as_many_as_fit(start: str, items: Sequence[str], separator: str) -> str:
    text = start + items[0]
    for item in items[1:]:
        if len(text + separator + item) >= MAX_CHAT_CHARACTERS:
            break
        text += separator + item
    return text + "."
