"""Ends a game at the operator's command."""

import asyncio
from typing import Literal

import structlog

from bot.client import Client, RejectedError
from bot.common.errors import CommandError, SetupError
from bot.daemon.active_games import ActiveGames
from bot.policy.actions import OPENING_PLIES

LONGEST_TRY_S = 30.0

WayOut = Literal["abort", "resign"]


async def resign(game_id: str, games: ActiveGames, client: Client) -> WayOut:
    """Abort the game if the server allows that, and otherwise resign it. Return which it was."""
    if not games.is_running(game_id):
        raise SetupError(f"the bot is playing no game {game_id}; `zeitnot status` lists its games")
    # The moves of a correspondence game are not known while its stream is closed.
    game = session.game if (session := games.sessions.get(game_id)) else None
    ways: list[WayOut] = (
        ["resign"] if game and len(game.moves) >= OPENING_PLIES else ["abort", "resign"]
    )
    for way in ways:
        try:
            async with asyncio.timeout(LONGEST_TRY_S):
                await client.end_game(game_id, way)
        except RejectedError as error:
            refusal = str(error)
        except TimeoutError:
            raise CommandError("the server did not answer, so the game may go on") from None
        else:
            structlog.get_logger().info(
                "ending the game", game=game_id, by=way, cause="zeitnot resign"
            )
            return way
    raise CommandError(f"the game goes on: {refusal}")
