"""`zeitnot sandbox`: the stand-in alone, to try an installation or a container on."""

import asyncio
from dataclasses import replace

from bot.clock import Clock
from bot.errors import SetupError
from bot.sandbox import Sandbox
from bot.sandbox.limits import REQUESTS_A_MINUTE
from bot.sandbox.series import BOT, describe_result, end_of, series

# Time for the last state and the goodbye to pass before the server goes.
LINGER_S = 1.0


def run_stand_in(games: int, port: int, is_new_account: bool) -> None:
    clock = Clock()
    try:
        sandbox = Sandbox(clock, port)
    except OSError as error:
        raise SetupError(f"cannot listen on port {port}: {error.strerror}. Try --port 0.") from None
    clock.run(_serve(sandbox, games, is_new_account))


async def _serve(sandbox: Sandbox, games: int, is_new_account: bool) -> None:
    async with sandbox:
        sandbox.site.limits.requests_a_minute = REQUESTS_A_MINUTE
        user = replace(BOT, title=None) if is_new_account else BOT
        token = sandbox.site.issue_token(user, ("bot:play", "tournament:write"))
        if is_new_account:
            print(f"# Give the token to `zeitnot init --url {sandbox.url} --config sandbox.yml`.")
        else:
            print("# Save these lines as a config file, and give it to `zeitnot run --config`.")
        print(f"url: {sandbox.url}\ntoken: {token}", flush=True)
        async for game in series(sandbox.site, games):
            await end_of(game)
            print(f"# {describe_result(game)}", flush=True)
        await asyncio.sleep(LINGER_S)
