"""`zeitnot run` as a real process, in real time."""

import signal
import socket
from contextlib import ExitStack, suppress

import chess
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.engines.crash_frames import suspects_in
from bot.sandbox import Break, Fault, Terms
from bot.web.server import DEFAULT_PORT
from lab.simulation import ME
from tests.bot.process.helpers import (
    MINUTE,
    QUICK,
    crash_log,
    reply_and_await_the_answer,
    sabotaged,
)
from tests.bot.stage import ANN


async def test_it_plays_logs_json_and_serves_health_and_metrics(stage):
    stage.sandbox.faults.plan("move", Fault.RATE_LIMIT)
    await stage.start(theme="dark", **QUICK)
    assert await stage.get("/healthz") == (200, "ok\n")
    game = stage.site.start_game(ME, ANN, MINUTE)
    await reply_and_await_the_answer(stage, game)
    game.resign(ANN)
    await stage.until(lambda: stage.logged("game over"))
    stage.site.event_feeds[ME].interrupt(Break.RESET)
    await stage.until(lambda: any(e["stream"] == "events" for e in stage.logged("stream lost")))
    assert await stage.get("/healthz") == (503, "the event stream is down\n")

    families = text_string_to_metric_families((await stage.get("/metrics"))[1])
    value = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert value["zeitnot_games_total", "win"] == value["zeitnot_rate_limited_total",] == 1
    assert (
        value["zeitnot_reconnections_total", "events"] == value["zeitnot_lag_seconds_count",] == 1
    )
    assert value["zeitnot_move_latency_seconds_count",] == 2
    assert value["zeitnot_nodes_per_second",] > 0
    assert [entry["game"] for entry in stage.logged("move")] == [game.id] * 2
    assert stage.logged("serving")[0]["host"] == "127.0.0.1"
    assert "theme" in stage.output
    assert stage.token not in stage.output


async def test_the_first_signal_finishes_the_game_and_exits_0(stage):
    await stage.start(**QUICK)
    game = stage.site.start_game(ME, ANN, MINUTE)
    await stage.until(lambda: game.moves)
    stage.process.send_signal(signal.SIGTERM)
    await stage.until(lambda: stage.logged("finishing the running games"))
    await reply_and_await_the_answer(stage, game)
    game.resign(ANN)
    assert await stage.exit_status() == 0


async def test_a_second_signal_leaves_at_once_and_the_next_run_takes_the_game_up(stage):
    await stage.start(**QUICK)
    game = stage.site.start_game(ME, ANN, MINUTE)
    await stage.until(lambda: game.moves)
    stage.process.send_signal(signal.SIGINT)
    await stage.until(lambda: stage.logged("finishing the running games"))
    stage.process.send_signal(signal.SIGINT)
    assert await stage.exit_status() == 1
    stage.launch(**QUICK)
    await reply_and_await_the_answer(stage, game)


async def test_a_kill_in_mid_search_is_not_taken_for_a_crash(stage):
    await stage.start(sabotaged("hang", 600), engine=QUICK["engine"])
    game = stage.site.start_game(ME, ANN, Terms(600))
    await stage.until(lambda: stage.logged("sabotage"))
    await stage.get("/healthz")
    stage.process.kill()
    await stage.exit_status()
    stage.launch(**QUICK)
    await stage.until(lambda: stage.logged("move"))
    assert "depth" in stage.logged("move")[0]
    assert game.moves


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "status"), [("segfault", -signal.SIGSEGV), ("hang", 1)])
async def test_a_crash_is_logged_with_its_position_which_then_gets_a_fallback(stage, fault, status):
    stage.launch(sabotaged(fault, 0.5), **QUICK)
    game = stage.site.start_game(ME, ANN, MINUTE)
    assert await stage.exit_status() == status
    game.end("aborted")
    again = stage.site.start_game(ME, ANN, MINUTE)
    stage.launch(sabotaged(fault, 600), **QUICK)
    await reply_and_await_the_answer(stage, again)
    (suspect,) = stage.logged("it was searching")
    assert (suspect["game"], suspect["fen"]) == (game.id, chess.Board().epd())
    assert "faulty_search" in stage.logged("the last run crashed")[0]["stack"]
    assert stage.logged("move")[0]["source"] == "fallback"


async def test_a_stuck_search_is_not_blamed_on_another_that_runs_beside_it(stage):
    stage.site.start_game(ME, ANN, MINUTE)
    stage.launch(sabotaged("hang", 0.5), **QUICK)
    assert await stage.exit_status() == 1
    dump = crash_log(stage)
    (stuck,) = suspects_in(dump)
    beside_it = f'  File "x.py", line 1 in searching game other at {chess.Board().epd()}\n'
    assert suspects_in(f"{dump}\nThread 0x1 (most recent call first):\n{beside_it}") == [stuck]


async def test_a_stuck_loop_fails_the_health_check(stage):
    await stage.start(sabotaged("stuck-loop", 600))
    await stage.get("/healthz")
    stage.site.start_game(ME, ANN, MINUTE)
    await stage.until(lambda: "stuck\n" in stage.output)
    assert await stage.get("/healthz") == (503, "the daemon is stuck\n")


@pytest.mark.parametrize(
    ("token", "settings", "message"),
    [
        ("", {}, "there is no token"),
        ("lip_revoked", {}, "wrong or revoked"),
        ("lip_any", {"abort_tme": 1}, "line 1: abort_tme"),
    ],
)
async def test_a_mistake_exits_2_with_its_fix_and_no_traceback(stage, token, settings, message):
    stage.token = token
    stage.launch(**settings)
    assert await stage.exit_status() == 2
    assert message in stage.output
    assert "Traceback" not in stage.output


async def test_the_default_port_gives_way_and_a_configured_one_does_not(stage):
    with ExitStack() as held:
        with suppress(OSError):  # Another program holds it, which does as well.
            held.enter_context(socket.create_server(("127.0.0.1", DEFAULT_PORT)))
        await stage.start(web={})
        await stage.until(lambda: stage.logged("serving"))
    (port,) = [entry["port"] for entry in stage.logged("serving")]
    assert port != DEFAULT_PORT
    stage.launch(web={"port": port})
    assert await stage.exit_status() == 2
    assert "web.port" in stage.output
