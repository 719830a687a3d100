"""`zeitnot sandbox`: the stand-in alone, to try an installation or a container on."""

import asyncio
import signal
from contextlib import suppress
from dataclasses import replace

from bot.common.clock import Clock
from bot.common.errors import SetupError
from bot.common.text import clock_text, printable
from bot.sandbox import Sandbox
from bot.sandbox.limits import REQUESTS_A_MINUTE
from bot.sandbox.model import Challenge
from bot.sandbox.series import BOT, describe_result, end_of, series

# The server stays this long, so that the last state and the goodbye get through.
LINGER_S = 1.0


def run_sandbox(games: int, port: int, is_new_account: bool, stays: bool) -> None:
    clock = Clock()
    try:
        sandbox = Sandbox(clock, port)
    except OSError as error:
        raise SetupError(f"cannot listen on port {port}: {error.strerror}. Try --port 0.") from None
    if not stays:
        clock.run(serve(sandbox, games, is_new_account, stays))
        return
    # A signal is now the normal end, and a shell starts a background job with SIGINT ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        clock.run(serve(sandbox, games, is_new_account, stays))


async def serve(sandbox: Sandbox, games: int, is_new_account: bool, stays: bool) -> None:
    async with sandbox:
        sandbox.site.limits.requests_a_minute = REQUESTS_A_MINUTE
        user = replace(BOT, title=None) if is_new_account else BOT
        token = sandbox.site.issue_token(user, ("bot:play", "tournament:write"))
        if is_new_account:
            print(f"# Give the token to `zeitnot init --url {sandbox.url} --config sandbox.yml`.")
        else:
            print("# Save these lines as a config file, and give it to `zeitnot run --config`.")
        print(f"url: {sandbox.url}\ntoken: {token}", flush=True)
        async for game in series(sandbox.site, games, _print_decline):
            await end_of(game)
            print(f"# {describe_result(game)}", flush=True)
        if stays:
            print("# The games are over, and the sandbox stays up until Ctrl-C.", flush=True)
            await asyncio.Event().wait()
        await asyncio.sleep(LINGER_S)


def _print_decline(offer: Challenge) -> None:
    terms = offer.terms
    clock = clock_text(terms.limit_s, terms.increment_s, terms.days)
    game = f"{clock}, {'rated' if terms.rated else 'casual'}, {terms.variant}"
    reason = printable(offer.decline_reason or "generic")
    print(f'# {BOT.name} declined {game}, for the reason "{reason}". Trying again.', flush=True)
