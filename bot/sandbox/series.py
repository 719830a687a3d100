"""The sparring partner's match against a bot: one quick game after another."""

import asyncio
import random
from collections.abc import AsyncIterator, Callable
from dataclasses import replace

import chess

from bot.sandbox.game import Game
from bot.sandbox.model import Challenge, Terms, User
from bot.sandbox.rules import BOARDS
from bot.sandbox.site import Site
from bot.sandbox.sparring import SparringPartner

BOT = User("Zeitnot", title="BOT", rating=2500)
# The first is the shortest clock that Lichess allows a bot.
CLOCKS = (
    *(Terms(30), Terms(60, 1), Terms(120, 1), Terms(180), Terms(180, 2), Terms(300, 3)),
    *(Terms(600), Terms(600, 5), Terms(900, 10), Terms(1800), Terms(1800, 20)),
    *(Terms(None, days=1), Terms(None, days=14)),
)
VARIANTS = ("standard", "chess960", *BOARDS)
RETRY_S = 1.0
# This is the pause after a "later", or after more declines than there are kinds of challenge.
SLOW_RETRY_S = 10.0
QUICK_RETRIES = len(CLOCKS) + len(VARIANTS) + 1


async def series(
    site: Site, count: int, on_decline: Callable[[Challenge], None] = lambda _: None
) -> AsyncIterator[Game]:
    """Yields each game as it starts, and waits for its end. The bot has White first.

    A declined challenge is no game: another follows it, until the bot accepts one.
    """
    partner, terms = SparringPartner(), CLOCKS[0]
    answers: asyncio.Queue[Game | Challenge] = asyncio.Queue()
    site.on_game_start += [partner.join, answers.put_nowait]
    site.on_decline.append(answers.put_nowait)
    played = declined = 0
    while played < count:
        site.challenge(partner.user, BOT, _with_position(terms), "white" if played % 2 else "black")
        answer = await answers.get()
        if isinstance(answer, Game):
            yield answer
            await end_of(answer)
            played, declined = played + 1, 0
        else:
            on_decline(answer)
            partner.user, terms = _counteroffer(partner.user, terms, answer.decline_reason)
            declined += 1
            is_slow = answer.decline_reason == "later" or declined > QUICK_RETRIES
            await asyncio.sleep(SLOW_RETRY_S if is_slow else RETRY_S)


def _counteroffer(user: User, terms: Terms, reason: str | None) -> tuple[User, Terms]:
    """Return the challenger and the terms, with the one thing changed that the bot objected to."""
    match reason:
        case "later":
            return user, terms
        case "rated" | "casual":
            return user, replace(terms, rated=reason == "rated")
        case "standard" | "variant":
            following = VARIANTS[(VARIANTS.index(terms.variant) + 1) % len(VARIANTS)]
            return user, replace(terms, variant="standard" if reason == "standard" else following)
        case "onlyBot" | "noBot":
            return replace(user, title="BOT" if reason == "onlyBot" else None), terms
    # "Too slow" may mean the increment alone, so every clock gets its turn.
    tried = CLOCKS.index(Terms(terms.limit_s, terms.increment_s, terms.days))
    clock = CLOCKS[(tried + 1) % len(CLOCKS)]
    return user, replace(clock, variant=terms.variant, rated=terms.rated)


def _with_position(terms: Terms) -> Terms:
    if terms.variant != "chess960":
        return terms
    return replace(terms, fen=chess.Board.from_chess960_pos(random.randrange(960)).fen())


async def end_of(game: Game) -> None:
    changed = asyncio.Event()
    game.watchers.append(changed.set)
    while not game.is_over:
        changed.clear()
        await changed.wait()


def describe_result(game: Game) -> str:
    white, black = (game.players[color].name for color in chess.COLORS)
    if game.status == "aborted":
        return f"{white} - {black}: aborted"
    score = {chess.WHITE: "1-0", chess.BLACK: "0-1", None: "1/2-1/2"}[game.winner]
    reasons = {
        "mate": "checkmate",
        "outoftime": "time",
        "resign": "resignation",
        "variantEnd": "the variant's rule",
    }
    how = f"by {reasons.get(game.status, game.status)}"
    outcome = "drawn" if game.winner is None else f"{game.players[game.winner].name} wins {how}"
    return f"{white} - {black} {score}: {outcome} after {(len(game.moves) + 1) // 2} moves"
