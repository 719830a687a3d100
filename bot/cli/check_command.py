"""`zeitnot check`."""

import asyncio
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bot.cli.described_game import challenge_for, describe, read_description
from bot.cli.setting_up import identify, remark_on, with_client
from bot.common.clock import Clock
from bot.common.errors import SetupError
from bot.common.text import printable
from bot.config import Config, GameSettings, LiveConfig, Pairing, load_config
from bot.config.program import Declaration, Program
from bot.config.rules import PARTS
from bot.config.writer import as_yaml
from bot.daemon.login import require_bot
from bot.engines.external.engine import ExternalEngine
from bot.engines.external.launcher import Launcher
from bot.engines.external.results import ResignationError
from bot.engines.interface import SearchJob
from bot.lichess.variants import VARIANTS
from bot.policy.capacity import fit_capacity
from bot.policy.challenges import ChallengerStatus, decline_for
from bot.policy.pairings import lack_of_engine, playable_variants, undeclared_variants
from bot.policy.strength import configured_strength
from bot.process.logs import configure_logs
from bot.process.machine import measure_machine
from engine import Limits

TRIAL_MOVE_MS, LONGEST_TRIAL_MOVE_S = 200, 10.0


def run_check(path: Path | None, is_offline: bool, description: str | None) -> None:
    game = None if description is None else read_description(description)
    loaded = load_config(path, os.environ)
    config, live = loaded.config, LiveConfig(loaded.config, loaded.assets)
    remark_on(loaded)
    configure_logs(config.token.get_secret_value(), logging.ERROR)
    live.declare(Clock().run(_try_engines(live)))
    for warning in undeclared_variants(live):
        print(f"warning: {warning}", file=sys.stderr)
    if game:
        settings = live.for_game(game)
        heading, shown = (
            _about_game(game, settings),
            as_yaml({part: getattr(settings.config, part) for part in PARTS}),
        )
    else:
        heading, shown = _about_file(path, live), as_yaml(config)
    print(*(f"# {printable(line)}" for line in heading), shown, sep="\n", end="", flush=True)
    if not is_offline:
        account = with_client(config, identify)
        require_bot(account)
        print(f"# The token is good: {printable(account.username)} can play at {config.url}.")
    elif not config.token.get_secret_value():
        print("warning: there is no token yet; `zeitnot init` sets one up", file=sys.stderr)


async def _try_engines(live: LiveConfig) -> dict[Program, Declaration]:
    launcher = Launcher(live.current)
    try:
        return await launcher.try_out(live.assets.programs, _ask_for_a_move)
    finally:
        await launcher.close()


async def _ask_for_a_move(engine: ExternalEngine, declaration: Declaration) -> None:
    variant = next((v for key, v in VARIANTS.items() if key in declaration.variants), None)
    if not variant:
        raise SetupError(f"the engine {engine.program.file} declares none of Lichess's variants")
    due_at = asyncio.get_running_loop().time() + LONGEST_TRIAL_MOVE_S
    limits = Limits(move_time_ms=TRIAL_MOVE_MS)
    with suppress(ResignationError):
        await engine.search(
            SearchJob("", variant.board(), limits, due_at, asyncio.Event(), grace_s=1)
        )


def _about_file(path: Path | None, live: LiveConfig) -> Iterator[str]:
    yield f"The settings in effect, from {path or 'the defaults'}. The token is left out."
    for program, declaration in live.declarations.items():
        variants = ", ".join(key for key in VARIANTS if key in declaration.variants)
        yield f"{program.file} starts and moves. It is {declaration.label}, and plays {variants}."
    if not live.assets.program:
        yield _about_builtin(live.current)


def _about_builtin(config: Config) -> str:
    capacity = fit_capacity(config, measure_machine())
    return (
        f"The bot plays by the {config.engine.plays_by} evaluation. On this machine each game"
        f" gets Hash {capacity.hash_mb} and Threads {capacity.threads}."
    )


def _about_game(game: Pairing, settings: GameSettings) -> Iterator[str]:
    yield f"The game: {describe(game)}."
    yield f"It gets {', '.join(settings.rule_labels) or 'no rule'}."
    if game.arena:
        yield "An arena pairs its players without a challenge."
    elif decline := decline_for(challenge_for(game), game, ChallengerStatus(), settings):
        rule = f", by {decline.rule}" if decline.rule else ""
        yield f"A challenge to it is declined: {decline.reason} ({decline.cause}{rule})."
    else:
        yield "A challenge to it passes the filters."
    strength = configured_strength(settings.config.engine, game)
    strength = strength.in_variant(VARIANTS[game.variant].has_usual_rules)
    if game.variant not in playable_variants(settings, game):
        yield f"No engine is there for it: {lack_of_engine(settings, game.variant)}."
    elif settings.declaration and strength.is_full:
        yield f"{settings.declaration.label} plays it."
    else:
        yield f"The built-in engine plays it, at {strength}."
