"""Reads the public surface from the code and from a running bot, as lines of text."""

import asyncio
import dataclasses
import enum
import inspect
import json
import pkgutil
import random
import re
import subprocess
import tomllib
from importlib import import_module
from pathlib import Path

import typer
from aiohttp import web
from prometheus_client.parser import text_string_to_metric_families

import bot.cli
import bot.sandbox
import engine
import lab
from bot.config import Config
from bot.config.loader import WEB_VARIABLES
from bot.config.rules import Rule
from bot.config.section import subsections
from bot.config.writer import SECRET_KEYS, as_inline_yaml, spelt
from bot.play.page import play_page
from bot.policy.chat import COMMANDS
from bot.sandbox import Residents, SparringPartner, Temper, Terms, User
from bot.web.dashboard.page import Dashboard
from bot.web.explain import explain_page
from bot.web.metrics import Metrics, monitoring_routes
from bot.web.pages import page_routes
from engine.eval.terms import all_terms
from lab.benchmarking.rig import ZEITNOT, run_on_a_rig
from lab.simulation import ME
from tests.bot.external import Scripted

ROOT = Path(__file__).parents[2]
# Only the engine's own modules use these, and docs/library.md leaves them out.
INTERNAL = (
    "engine.Engine.margins",
    "engine.Engine.prepare_for",
    "engine.Engine.search_threads",
    "engine.Network.arrays",
    "engine.Network.for_kernel",
    "engine.Network.is_layered",
    "engine.Network.sections",
    "engine.SearchControl.deadline",
    "engine.SearchControl.on_ponder_hit",
    "engine.Tablebases.on_warning",
)


def python_names():
    for package in (engine, bot.sandbox):
        for name in package.__all__:
            lines = _describe(f"{package.__name__}.{name}", getattr(package, name))
            yield from (line for line in lines if not line.startswith(INTERNAL))


def _describe(name, thing):
    if isinstance(thing, enum.EnumType):
        yield from (f"{name}.{member.name}" for member in thing)
    elif not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        yield name
    else:
        yield name + _arguments(thing)
        yield from _members(name, thing) if inspect.isclass(thing) else ()


def _members(name, kind):
    for member in sorted(vars(kind)):
        if not member.startswith("_") and not _is_field(kind, member):
            yield from _describe(f"{name}.{member}", getattr(kind, member))
    assigned = re.findall(r"(?m)^ +self\.([a-z]\w*)(?::.*)? = ", inspect.getsource(kind))
    yield from (f"{name}.{field}" for field in sorted(set(assigned)))


def _is_field(kind, name):
    """A field is listed already, as an argument of its class."""
    if dataclasses.is_dataclass(kind):
        return any(field.name == name for field in dataclasses.fields(kind))
    return name in getattr(kind, "_fields", ())


def _arguments(function):
    def plain(parameter):
        is_literal = isinstance(parameter.default, str | int | float | tuple | None)
        has_none = parameter.default is parameter.empty
        default = parameter.default if is_literal or has_none else ...
        return parameter.replace(annotation=parameter.empty, default=default)

    parameters = inspect.signature(function).parameters.values()
    signature = inspect.Signature([plain(each) for each in parameters if each.name != "self"])
    return str(signature).replace("Ellipsis", "...")


def commands():
    group = typer.main.get_command(bot.cli.app)
    yield from tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"].keys() - {
        "zeitnot"
    }
    yield _usage("zeitnot", group)
    yield from (_usage(f"zeitnot {name}", command) for name, command in group.commands.items())


def lab_commands():
    for module in pkgutil.iter_modules(lab.__path__):
        name = f"lab.{module.name}"
        if (ROOT / "lab" / module.name / "__main__.py").exists():
            main = import_module(f"{name}.__main__").main
        elif not (main := getattr(import_module(name), "main", None)):
            continue
        app = typer.Typer(add_completion=False)
        app.command()(main)
        yield _usage(name, typer.main.get_command(app))


def _usage(name, command):
    """Arguments come in their order, and then the flags in the alphabet's."""
    flags, arguments = [], []
    for parameter in command.params:
        if parameter.param_type_name == "option":
            flags += [*parameter.opts, *parameter.secondary_opts]
        else:
            arguments.append(parameter.name.upper() + "?" * (not parameter.required))
    return " ".join([name, *arguments, *sorted(flags)])


def config_keys(section=Config, prefix=""):
    inner = subsections(section)
    for key, field in section.model_fields.items():
        if key in inner:
            yield from config_keys(inner[key], f"{prefix}{key}.")
        else:
            default = "" if key in SECRET_KEYS else as_inline_yaml(field.default)
            yield f"{prefix}{spelt(key)}: {default}".strip()
    yield from (f"{prefix}{old} is {new}" for old, new in section.old_names.items())
    yield from config_keys(Rule, "rules.") if section is Config else ()


def variables():
    sources = (
        path.read_text()
        for top in ("bot", "engine", "kernel_build")
        for path in (ROOT / top).rglob("*.py")
    )
    found = {name for text in sources for name in re.findall(r'"((?:ZEITNOT|LICHESS)_\w+)"', text)}
    return sorted({*found, *WEB_VARIABLES.values()})


def uci_options():
    answer = subprocess.check_output([*ZEITNOT, "uci"], input="uci\n", text=True, cwd=ROOT)
    return re.findall(r"(?m)^option name (.*)$", answer)


def term_ids():
    return [term.id for term in all_terms()]


def metrics():
    for family in text_string_to_metric_families(Metrics().render(None).decode()):
        if family.name.startswith("zeitnot_") and not family.name.endswith("_created"):
            labels = [f"{k}={v}" for s in family.samples for k, v in s.labels.items() if k != "le"]
            yield " ".join([family.name, family.type, *labels])


def routes():
    pages = [play_page(None), explain_page(None), Dashboard(None).page]
    for route in [*monitoring_routes(None, None), *page_routes(pages, home=pages[0])]:
        yield route.path if isinstance(route, web.RouteDef) else route.prefix


def chat_commands():
    return [f"!{command}" for command in COMMANDS]


def json_fields():
    for command, output in run_on_a_rig(_json_outputs).items():
        yield from dict.fromkeys(f"{command}: {path}" for path in _paths(json.loads(output)))


def _paths(value, prefix=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from list(_paths(inner, f"{prefix}{key}.")) or [prefix + key]
    elif isinstance(value, list):
        for inner in value:
            yield from _paths(inner, prefix)


async def _json_outputs(rig):
    """Bring a bot into a state in which no list of its status is empty."""
    residents = Residents(rig.site, SparringPartner(think_s=100, rng=random.Random(0)))
    residents.add(User("Rival", "BOT"))
    residents.add(User("Silent", "BOT"), Temper.IGNORES)
    failing = Scripted(rig.folder).settings({"always": "exit"})
    rules = [{"engine": {"ponder": False}}, {"when": {"name": "ann"}, "engine": failing}]
    await rig.start(abort_time=600, challenge={"concurrency": 2}, rules=rules)

    def start(*arguments):
        pipe = asyncio.subprocess.PIPE
        return asyncio.create_subprocess_exec(
            *ZEITNOT, *arguments, stdout=pipe, env=rig.environment
        )

    async def zeitnot(*arguments):
        return (await (await start(*arguments)).communicate())[0]

    game = rig.site.start_game(ME, User("Ann"), Terms(60))
    await rig.until(lambda: game.moves)
    game.end("resign", winner=True)
    await rig.until(lambda: rig.logged("game over"))
    await zeitnot("block", "Di")
    await zeitnot("challenge", "Rival", "--games", "2")
    waiting = await start("challenge", "Silent")
    try:
        await rig.until(rig.site.pending)
        rig.site.challenge(User("Bob"), ME, Terms(60))
        declined = rig.site.challenge(User("Cy"), ME, Terms(60, variant="atomic"))
        await rig.until(lambda: declined.decline_reason)
        status = await zeitnot("status", "--json")
    finally:
        waiting.kill()
        await waiting.communicate()
    return {
        "review": await zeitnot("review", str(Path(__file__).with_name("game.pgn")), "--json"),
        "status": status,
        "games": await zeitnot("games", "--format", "json"),
        "games --by": await zeitnot("games", "--by", "speed", "--format", "json"),
        "explain": await zeitnot("explain", "startpos", "--after", "e4", "--json"),
    }


SECTIONS = {
    "Python": python_names,
    "Commands": commands,
    "Lab commands": lab_commands,
    "Config keys": config_keys,
    "Variables": variables,
    "UCI options": uci_options,
    "JSON fields": json_fields,
    "Term ids": term_ids,
    "Metrics": metrics,
    "Routes": routes,
    "Chat commands": chat_commands,
}
