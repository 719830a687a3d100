"""Lag, and more games than cores."""

import asyncio
from dataclasses import replace

from bot.model.reports import MovePlayed
from bot.policy.capacity import Machine
from bot.sandbox import Terms
from lab.simulation import ME


async def test_lag_is_measured_from_the_servers_clocks_and_allowed_for(stage):
    overheads = []

    async def noting(job, usual):
        overheads.append(job.limits.clock and job.limits.clock.overhead_ms)
        return await usual(job)

    stage.use_search(noting)
    stage.faults.round_trip_s = 0.4
    game = await stage.game_in_progress(Terms(60, 2))
    for _ in range(3):
        stage.reply(game)
        await stage.our_move(game)
    lags_ms = [played.lag_ms for played in stage.reported(MovePlayed)]
    assert all(abs(lag_ms - 400) < 2 for lag_ms in lags_ms[1:])
    assert 400 <= overheads[-1] <= 420


async def test_a_bullet_move_does_not_wait_for_a_long_think_on_the_only_core(stage):
    stage.host = replace(stage.host, machine=Machine(cores=1, memory_mb=1024))
    stage.think_for_as_long_as_allowed()
    await stage.start()
    classical = stage.game(Terms(3600), moves="e2e4 e7e5")
    await asyncio.sleep(5)
    assert await stage.our_move(stage.game(Terms(30), moves="e2e4 e7e5")) < 3
    assert await stage.our_move(classical, within_s=600) > 10


async def test_many_games_take_turns_on_the_cores_and_none_flags(stage):
    running, most = set(), []

    async def counting(job, usual):
        running.add(job.game_id)
        most.append(len(running))
        try:
            return await usual(job)
        finally:
            running.remove(job.game_id)

    stage.use_search(counting)
    stage.partner(think_s=0)
    stage.site.limits.requests_a_minute = None  # The moves alone are more.
    await stage.start()
    games = [stage.game(Terms(60), moves="e2e4 e7e5") for _ in range(12)]
    await stage.until(lambda: not stage.site.games_of(ME))
    assert max(most) == 2
    assert "outoftime" not in {game.status for game in games}
    assert max(played.think_ms for played in stage.reported(MovePlayed)) < 5000


async def test_an_outage_is_not_taken_for_lag(stage):
    await stage.start()
    game = stage.game(Terms(600), moves="e2e4 e7e5")
    await asyncio.sleep(0.5)
    await stage.sandbox.go_offline()
    await asyncio.sleep(40)
    assert "ConnectionRefusedError" in str(stage.logs)
    await stage.sandbox.come_online()
    await stage.our_move(game)
    await asyncio.sleep(1)
    assert stage.snapshot().lag_ms <= 200
