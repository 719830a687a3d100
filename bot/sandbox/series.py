"""The sparring partner's match against a bot: one quick game after another."""

import asyncio
from collections.abc import AsyncIterator

import chess

from bot.sandbox.game import Game
from bot.sandbox.model import Terms, User
from bot.sandbox.site import Site
from bot.sandbox.sparring import SparringPartner

BOT = User("Zeitnot", title="BOT", rating=2500)
# The shortest clock that Lichess allows a bot.
TERMS = Terms(limit_s=30)


async def series(site: Site, count: int) -> AsyncIterator[Game]:
    """Yields each game as it starts, and waits for its end. The bot has White first."""
    partner = SparringPartner()
    started: asyncio.Queue[Game] = asyncio.Queue()
    site.on_game_start += [partner.join, started.put_nowait]
    for number in range(count):
        site.challenge(partner.user, BOT, TERMS, "white" if number % 2 else "black")
        game = await started.get()
        yield game
        await end_of(game)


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
    reasons = {"mate": "checkmate", "outoftime": "time", "resign": "resignation"}
    how = f"by {reasons.get(game.status, game.status)}"
    outcome = "drawn" if game.winner is None else f"{game.players[game.winner].name} wins {how}"
    return f"{white} - {black} {score}: {outcome} after {(len(game.moves) + 1) // 2} moves"
