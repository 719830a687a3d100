"""Lichess pairs a bot in an arena until it withdraws, whether or not it is running."""

import asyncio

import chess
import pytest

from bot.common.errors import CommandError, SetupError
from bot.sandbox import Break, Fault, Terms
from bot.store.schedule import ArenaEntry
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ


def open_arena(stage, terms=BLITZ, starts_in_s=0, lasts_s=600):
    (rival,) = stage.residents("Rival")
    return stage.site.open_arena(terms, rival, starts_in_s, lasts_s)


async def in_an_arena(stage, **hours):
    arena = open_arena(stage, **hours)
    await stage.start()
    await stage.daemon.join_arena(ArenaEntry(arena.id))
    return arena


async def restart(stage):
    await stage.kill()
    await stage.start()
    await asyncio.sleep(1)


async def test_an_arena_is_played_from_its_start_to_its_end_and_keeps_its_slot(stage):
    arena = await in_an_arena(stage, starts_in_s=600, lasts_s=100)
    await asyncio.sleep(601)
    person = stage.site.challenge(ANN, ME, BLITZ)
    await asyncio.sleep(95)
    assert (person.status, len(arena.games), len(stage.calls("join"))) == ("created", 7, 1)
    assert {game.winner == game.color_of(ME) for game in arena.games[:-1]} == {True}
    await stage.until(lambda: person.status == "accepted", within_s=30)
    assert stage.snapshot().arena is None


async def test_a_pairing_is_found_while_a_429_keeps_the_event_stream_closed(stage):
    arena = await in_an_arena(stage)
    stage.faults.plan("events", Fault.RATE_LIMIT)
    stage.event_feed.interrupt(Break.CLOSE)
    await stage.until(lambda: arena.games)
    assert not stage.snapshot().connected
    await stage.until(lambda: stage.calls("game_stream"), within_s=5)


async def test_a_start_on_a_full_disk_still_knows_its_arena(stage):
    arena = await in_an_arena(stage, starts_in_s=300)
    # Simulated time does not wait for the thread that writes.
    await stage.daemon.dispatcher.store.db.flush()
    await stage.crash()
    with stage.disk.limited_to(0):
        await stage.start()
        assert "the state file cannot be written" in str(stage.logs)
        assert stage.snapshot().arena == arena.id


async def test_a_join_that_waited_for_the_rate_limit_keeps_its_slot_in_time(stage):
    arena = open_arena(stage, starts_in_s=70)
    await stage.start()
    rate_limit = stage.daemon.dispatcher.client.rate_limit
    stage.sandbox.on_answer.append(
        lambda call: call.route == "arena" and rate_limit.note_429("any")
    )
    await stage.daemon.join_arena(ArenaEntry(arena.id))
    assert (stage.clock.now() > 60, stage.slots_taken) == (True, 1)


async def test_a_restart_that_learns_late_of_its_arena_game_does_not_withdraw(stage):
    arena = stage.site.open_arena(BLITZ, ANN, 0, 1200)
    await stage.start()
    await stage.daemon.join_arena(ArenaEntry(arena.id))
    await stage.until(lambda: arena.games and arena.games[0].moves)
    stage.reply(arena.games[0])
    await asyncio.sleep(3)
    stage.faults.round_trip_s = 0.6
    await restart(stage)
    await asyncio.sleep(30)
    assert arena.withdrawals[ME] == 0


async def test_a_drain_does_not_wait_for_an_arena_game_whose_flag_is_never_called(stage):
    stage.site.on_game_start.append(lambda game: setattr(game, "calls_flags", False))
    await stage.start()
    await stage.our_move(stage.game(Terms(60, arena="Arena123"), moves="e2e4 e7e5"))
    stage.drain()
    await asyncio.wait_for(stage.stopped(), 110)


async def test_a_weakened_bot_is_warned_of_a_rated_arena(stage):
    arena = open_arena(stage, Terms(180, rated=True))
    await stage.start(engine={"level": 1}, challenge={"modes": ["casual"]})
    await stage.daemon.join_arena(ArenaEntry(arena.id))
    await stage.until(lambda: "sandbagging" in str(stage.logs), within_s=20)


async def test_a_pause_withdraws_once_and_resuming_joins_again(stage):
    arena = await in_an_arena(stage)
    await asyncio.sleep(1)
    stage.daemon.pause()
    await asyncio.sleep(200)
    assert (arena.games, arena.withdrawals[ME]) == ([], 1)
    stage.daemon.resume()
    await stage.until(lambda: arena.games, within_s=16)


async def test_a_drain_withdraws_and_finishes_its_game_and_the_next_run_joins_again(stage):
    arena = await in_an_arena(stage)
    await stage.until(lambda: arena.games)
    stage.drain()
    await stage.stopped()
    await asyncio.sleep(60)
    assert [(game.status, game.winner) for game in arena.games] == [("resign", chess.WHITE)]
    await stage.start()
    await stage.until(lambda: len(arena.games) == 2, within_s=17)


@pytest.mark.parametrize("command", ["pause", "drain", "leave_arena"])
@pytest.mark.parametrize("keeps_its_file", [True, False])
async def test_each_command_withdraws_after_a_crash(stage, command, keeps_its_file):
    arena = await in_an_arena(stage)
    await stage.until(lambda: arena.games)
    await stage.kill()
    if not keeps_its_file:
        (stage.daemon.folder / "state.sqlite").unlink()
    await restart(stage)
    assert stage.snapshot().arena == arena.id
    getattr(stage.daemon, command)()
    await asyncio.sleep(100)
    assert (arena.active, arena.withdrawals[ME], len(arena.games)) == (set(), 1, 1)


async def test_an_arena_is_remembered_between_its_games_and_before_its_start(stage):
    arena = await in_an_arena(stage, starts_in_s=300)
    await restart(stage)
    assert stage.daemon.leave_arena()
    await asyncio.sleep(400)
    assert (arena.games, stage.snapshot().arena) == ([], None)


@pytest.mark.parametrize("fault", [Fault.HTML_502, Fault.HANG, Fault.RATE_LIMIT, Fault.HTML_404])
async def test_a_withdrawal_is_repeated_until_it_is_confirmed_and_a_drain_waits(stage, fault):
    arena = await in_an_arena(stage)
    stage.faults.plan("withdraw", fault, times=8)
    stage.drain()
    await stage.stopped()
    assert (arena.active, len(stage.calls("withdraw"))) == (set(), 9)
    assert stage.clock.now() < 80
    assert {game.status for game in arena.games} == {"resign"}


async def test_a_withdrawal_that_a_crash_cut_short_is_made_by_the_next_run(stage):
    arena = await in_an_arena(stage)
    stage.faults.plan("withdraw", Fault.HANG)
    stage.daemon.leave_arena()
    await asyncio.sleep(1)
    assert arena.active == {ME}
    await restart(stage)
    assert (arena.active, len(stage.calls("join"))) == (set(), 1)


async def test_the_last_game_of_an_arena_that_was_left_does_not_enter_it_again(stage):
    arena = stage.site.open_arena(BLITZ, ANN, 0, 600)
    await stage.start()
    await stage.daemon.join_arena(ArenaEntry(arena.id))
    await stage.until(lambda: arena.games and arena.games[0].moves)
    stage.reply(arena.games[0])
    stage.daemon.leave_arena()
    await asyncio.sleep(5)
    await restart(stage)
    await asyncio.sleep(30)
    assert (arena.active, arena.withdrawals[ME], stage.snapshot().arena) == (set(), 1, None)


async def test_it_withdraws_while_no_slot_is_free(stage):
    arena = await in_an_arena(stage, starts_in_s=100)
    other = stage.game(Terms(600), moves="e2e4 e7e5")
    await asyncio.sleep(200)
    assert arena.games == []
    other.resign(ANN)
    await stage.until(lambda: arena.games, within_s=16)


async def test_it_joins_again_after_lichess_has_withdrawn_it_for_a_missed_first_move(stage):
    arena = stage.site.open_arena(BLITZ, ANN, 0, 600)
    await stage.start()
    await stage.daemon.join_arena(ArenaEntry(arena.id))
    stage.faults.plan("move", Fault.HTML_502, times=1000)
    await stage.until(lambda: arena.games and arena.games[0].status == "noStart")
    stage.faults.clear()
    await stage.until(lambda: len(arena.games) == 2, within_s=40)


async def test_a_lasting_refusal_such_as_a_play_ban_ends_the_arena(stage):
    arena = await in_an_arena(stage)
    stage.daemon.pause()
    await asyncio.sleep(5)
    arena.allows_bots = False
    stage.daemon.resume()
    assert 120 < await stage.until(lambda: not stage.snapshot().arena) < 200


async def test_a_join_whose_answer_is_lost_is_taken_back(stage):
    arena = open_arena(stage)
    await stage.start()
    stage.faults.plan("join", Fault.LOST_502)
    with pytest.raises(CommandError, match="could not be joined"):
        await stage.daemon.join_arena(ArenaEntry(arena.id))
    await asyncio.sleep(60)
    assert (arena.games, arena.withdrawals[ME]) == ([], 1)


@pytest.mark.parametrize(
    ("terms", "reason"),
    [
        (Terms(variant="duck"), "Zeitnot does not know the variant duck"),
        (Terms(variant="horde"), "challenge.variants does not list horde"),
        (Terms(variant="chess960"), "challenge.variants does not list chess960"),
        (Terms(15), "0.25+0 (ultraBullet), is one that Lichess does not let bots play"),
        (Terms(60), "1+0 (bullet), is ruled out by challenge.time_controls"),
        (Terms(180, 5), "3+5 (blitz), is ruled out by challenge.max_increment"),
    ],
)
async def test_an_arena_that_the_bot_would_not_play_is_refused_with_the_reason(
    stage, terms, reason
):
    arena = open_arena(stage, terms)
    filters = {"variants": ["standard", "atomic"], "time_controls": "blitz", "max_increment": 3}
    await stage.start(challenge=filters)
    with pytest.raises(SetupError) as raised:
        await stage.daemon.join_arena(ArenaEntry(arena.id))
    assert (str(raised.value).endswith(reason), stage.calls("join")) == (True, [])


async def test_an_arena_of_another_variant_that_somebody_else_entered_is_left(stage):
    arena = open_arena(stage, Terms(variant="atomic"))
    arena.join(ME, None)
    await stage.start()
    await asyncio.sleep(100)
    assert (len(arena.games), arena.active) == (1, set())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"allows_bots": False}, "allow bots"),
        ({"password": "secret"}, "Wrong entry code"),
        ({"id": "missing1"}, "no arena missing1"),
    ],
)
async def test_an_arena_that_refuses_says_why_and_the_bot_plays_on(stage, changes, message):
    arena = stage.site.open_arena(BLITZ, ANN, 0, 300)
    vars(arena).update(changes)
    await stage.start()
    with pytest.raises(SetupError, match=message):
        await stage.daemon.join_arena(ArenaEntry(arena.id))
    await stage.our_move(stage.game())
    await restart(stage)
    assert stage.snapshot().arena is None
