"""The commands that talk to the running bot."""

import json
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import engine
from bot.cli.options import (
    WhichAccount,
    WhichConfig,
    last_part,
    read_clock_option,
    read_days,
    read_game_id,
    read_variant,
)
from bot.cli.status_view import status_lines
from bot.common.errors import CommandError, SetupError
from bot.common.text import duration, printable
from bot.control import protocol
from bot.lichess.limits import ID_PATTERN, user_id
from bot.model.challenges import GameTerms
from bot.store import data_dir

app = typer.Typer()

ANSWER_S = 10.0
# This is for commands that wait for Lichess, an opponent or the disk.
SLOW_ANSWER_S = 180.0
USUAL_CLOCK = "3+2"


def _send(
    command: str, account: str | None, config: Path | None, wait_s: float = ANSWER_S, **rest: object
) -> Any:
    if not (folder := data_dir.find_folder(account, config, protocol.is_listening)):
        which = "no such bot" if account or config else "no bot"
        raise CommandError(
            f"{which} is running, or it has not logged in yet (looked in {data_dir.data_folder()})"
        )
    return protocol.ask(folder, {"command": command, **rest}, wait_s)


def _running_games(status: Any) -> str:
    count = sum(game["speed"] != "correspondence" for game in status["games"])
    return f"{count} running game{'s' * (count != 1)}"


@app.command()
def status(
    account: WhichAccount = None,
    config: WhichConfig = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show the running bot's games, queue and daily quotas."""
    state = _send("status", account, config)
    print(json.dumps(state) if as_json else "\n".join(map(printable, status_lines(state))))


@app.command()
def pause(account: WhichAccount = None, config: WhichConfig = None) -> None:
    """Take no new game until `resume`. Running games go on."""
    state = _send("pause", account, config)
    print(f"{state['account']} is paused, with {_running_games(state)}.")


@app.command()
def resume(account: WhichAccount = None, config: WhichConfig = None) -> None:
    """Take new games again."""
    print(f"{_send('resume', account, config)['account']} takes new games.")


@app.command()
def drain(account: WhichAccount = None, config: WhichConfig = None) -> None:
    """Take no new game, finish the running ones, and exit."""
    state = _send("drain", account, config)
    print(f"{state['account']} is draining, and will exit after {_running_games(state)}.")


@app.command()
def reload(account: WhichAccount = None, config: WhichConfig = None) -> None:
    """Read the config again. If it has a fault, the old settings stay."""
    for warning in _send("reload", account, config, SLOW_ANSWER_S):
        print(f"warning: {warning}", file=sys.stderr)
    print("The new settings are in force.")


@app.command()
def challenge(
    name: Annotated[str, typer.Argument(help="A user on Lichess.")],
    clock: Annotated[
        str | None, typer.Option(metavar="3+2", help="Minutes and increment. By default 3+2.")
    ] = None,
    days: Annotated[int | None, typer.Option(help="Days a move, in place of a clock.")] = None,
    variant: Annotated[str, typer.Option(metavar="NAME", help="Such as chess960.")] = "standard",
    fen: Annotated[str | None, typer.Option(help="Start here, in a casual game.")] = None,
    rated: Annotated[bool, typer.Option("--rated/--casual")] = False,
    color: Annotated[
        Literal["white", "black", "random"],
        typer.Option(case_sensitive=False, help="The bot's, in the first game."),
    ] = "random",
    games: Annotated[int, typer.Option(min=1, help="A series, with colours in turn.")] = 1,
    stop: Annotated[bool, typer.Option("--stop", help="End the series against NAME.")] = False,
    account: WhichAccount = None,
    config: WhichConfig = None,
) -> None:
    """Have the running bot challenge somebody."""
    name = last_part(name)
    if stop:
        if not _send("stop_series", account, config, name=name):
            raise SetupError(f"there is no series against {name}")
        print(f"No more challenges go to {name}.")
        return
    if (variant := read_variant(variant)) == "fromPosition":
        raise SetupError("--variant: for a game from a position, give --fen instead")
    if clock and days is not None:
        raise SetupError("give either --clock or --days")
    initial_s, increment_s = read_clock_option(clock or USUAL_CLOCK) if days is None else (None, 0)
    terms = GameTerms(
        initial_s=initial_s,
        increment_s=increment_s,
        days=None if days is None else read_days(days),
        variant="fromPosition" if fen else variant,
        rated=rated,
        color=color,
        fen=_starting_fen(fen, variant, rated) if fen else None,
    )
    if rated and not terms.can_be_rated:
        raise SetupError(f"--rated: Lichess rates no {variant} by the day or at 0+1")
    fields: dict[str, Any] = {"name": name, "terms": asdict(terms), "games": games}
    _tell_outcome(_send("challenge", account, config, SLOW_ANSWER_S, **fields), name, games)


def _starting_fen(fen: str, variant: str, rated: bool) -> str:
    if rated or variant != "standard":
        raise SetupError("--fen goes with neither --rated nor --variant")
    if (board := engine.parse_fen(fen).board).is_game_over():
        raise SetupError("--fen: the game is over in that position")
    return board.fen()


def _tell_outcome(outcome: Any, name: str, games: int) -> None:
    if outcome is None:
        print(f"The challenge to {name} waits for its turn or its answer: see `zeitnot status`.")
        return
    if outcome["kind"] == "accepted":
        more = f" ({games - 1} more to follow)" if games > 1 else ""
        print(f"{name} accepted: {outcome['site']}/{outcome['detail']}{more}")
        return
    hours = outcome["capped_for_s"] / 3600
    failures = {
        "declined": f"{name} declined ({outcome['detail']})",
        "unanswered": f"{name} did not answer, so the challenge is cancelled",
        "capped": f"{name} has used up the day's games against bots, for another {hours:.1f} h",
        "withdrawn": "the challenge was withdrawn",
    }
    raise CommandError(failures.get(outcome["kind"], outcome["detail"]))


User = Annotated[str, typer.Argument(metavar="NAME", help="A user on Lichess.")]


def _user_id(name: str) -> str:
    if not re.fullmatch(ID_PATTERN, user := user_id(re.split(r"[?#]", name)[0])):
        raise SetupError(f"{name!r} is not a name on Lichess")
    return user


@app.command()
def block(name: User, account: WhichAccount = None, config: WhichConfig = None) -> None:
    """Decline a user's challenges and send them none, until `unblock`."""
    _send("block", account, config, name=(user := _user_id(name)))
    print(f"{user} is blocked. A game that has begun is played out.")


@app.command()
def unblock(name: User, account: WhichAccount = None, config: WhichConfig = None) -> None:
    """Undo `block`."""
    reply = _send("unblock", account, config, name=(user := _user_id(name)))
    listed = "a `block_list` in the config has that name"
    if not reply["was_blocked"]:
        but = f", but {listed}" if reply["is_in_config"] else ""
        raise SetupError(f"{user} was not blocked by `zeitnot block`{but}")
    print(f"{user} is unblocked{f', but {listed} too' if reply['is_in_config'] else ''}.")


@app.command()
def resign(
    game: Annotated[str, typer.Argument(help="The game's id or address.")],
    account: WhichAccount = None,
    config: WhichConfig = None,
) -> None:
    """Resign a running game, or abort it where that is still possible."""
    way = _send("resign", account, config, SLOW_ANSWER_S, game=(game_id := read_game_id(game)))
    print(f"{'Aborted' if way == 'abort' else 'Resigned'} {game_id}.")


@app.command()
def join(
    arena: Annotated[str | None, typer.Argument(help="The arena's id or address.")] = None,
    password: Annotated[str | None, typer.Option(help="Its entry code.")] = None,
    team: Annotated[str | None, typer.Option(help="The team's id, in a team battle.")] = None,
    leave: Annotated[bool, typer.Option("--leave", help="Withdraw from the arena.")] = False,
    account: WhichAccount = None,
    config: WhichConfig = None,
) -> None:
    """Have the running bot play in an arena that allows bots."""
    if leave:
        if not _send("leave", account, config):
            raise SetupError("the bot is in no arena")
        print("The bot is leaving the arena.")
        return
    if not re.fullmatch(ID_PATTERN, arena_id := last_part(arena or "")):
        raise SetupError("give the arena's id or its address, as in `zeitnot join Ab3dEf7h`")
    entry = {"id": arena_id, "password": password, "team": team}
    wait_s = _send("join", account, config, SLOW_ANSWER_S, entry=entry)["seconds_to_start"]
    print(f"Joined {arena_id}, which {f'starts in {duration(wait_s)}' if wait_s else 'has begun'}.")
