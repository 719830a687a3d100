"""Draws, resigning and takebacks."""

import asyncio
from dataclasses import replace

import chess
import pytest

from bot.sandbox import Fault
from lab.simulation import ME
from tests.bot.stage import ANN

DRAWS = {"offer_draw_enabled": True, "offer_draw_moves": 2, "offer_draw_pieces": 32}
RESIGNS = {"resign_enabled": True, "resign_score": -500, "resign_moves": 2}


def find_scores(stage, scores):
    left = list(scores)

    async def scored(job, usual):
        result = await usual(job)
        return replace(result, lines=(replace(result.lines[0], score_cp=left.pop(0)),))

    stage.use_search(scored)


async def game_with_scores(stage, scores, **rules):
    """The bot's searches find these scores, and it has just dealt with the last."""
    find_scores(stage, scores)
    game = await stage.game_in_progress(engine={"draw_or_resign": rules})
    for _ in scores[1:]:
        stage.reply(game)
        await asyncio.sleep(3)
    return game


@pytest.mark.parametrize(
    ("scores", "rules", "offers"),
    [
        ([0, 0], DRAWS, True),
        ([0, 1, 0], DRAWS, False),
        ([15, -15], DRAWS | {"offer_draw_score": 15}, True),
        ([0, 0], DRAWS | {"offer_draw_pieces": 10}, False),
        ([0, 0], DRAWS | {"offer_draw_enabled": False}, False),
    ],
)
async def test_a_draw_is_offered_after_enough_level_scores_in_a_row(stage, scores, rules, offers):
    game = await game_with_scores(stage, scores, **rules)
    assert game.draw_offers == ({chess.WHITE} if offers else set())
    assert len(stage.calls("move")) == len(scores)


@pytest.mark.parametrize(("scores", "status"), [([90, 0], "draw"), ([0, 90], "started")])
async def test_an_offer_with_their_move_is_judged_after_our_search(stage, scores, status):
    find_scores(stage, scores)
    game = await stage.game_in_progress(engine={"draw_or_resign": DRAWS | {"offer_draw_moves": 1}})
    stage.reply(game)
    game.answer_draw(ANN, yes=True)
    await asyncio.sleep(3)
    assert game.status == status


@pytest.mark.parametrize(("scores", "status"), [([0, 0], "draw"), ([0, 90], "started")])
async def test_an_offer_on_their_own_time_is_answered_at_once(stage, scores, status):
    game = await game_with_scores(stage, scores, **DRAWS)
    game.draw_offers.clear()
    game.answer_draw(ANN, yes=True)
    await asyncio.sleep(0.1)
    assert (game.status, len(stage.calls("draw"))) == (status, 1)
    assert game.is_over or not game.draw_offers


@pytest.mark.parametrize(
    ("scores", "rules", "status"),
    [
        ([-500, -900], RESIGNS, "resign"),
        ([-900, -499, -900], RESIGNS, "started"),
        ([-9000] * 4, {}, "started"),
    ],
)
async def test_it_resigns_after_enough_lost_scores_in_a_row(stage, scores, rules, status):
    assert (await game_with_scores(stage, scores, **rules)).status == status


async def test_a_resignation_that_fails_does_not_leave_the_clock_running(stage):
    stage.faults.plan("resign", Fault.HANG, times=9)
    game = await game_with_scores(stage, [-900, -900], **RESIGNS)
    await stage.until(lambda: not game.is_turn_of(ME), within_s=5)


@pytest.mark.parametrize("limit", [0, 2])
async def test_takebacks_are_accepted_up_to_the_limit_which_a_restart_does_not_renew(stage, limit):
    game = await stage.game_in_progress(max_takebacks_accepted=limit)
    granted = []
    for _ in range(3):
        stage.reply(game)
        await stage.our_move(game)
        plies = len(game.moves)
        game.answer_takeback(ANN, yes=True)
        await asyncio.sleep(0.1)
        granted.append(len(game.moves) == plies - 2)
        assert not game.takeback_offers
        await stage.kill()
        await stage.start(max_takebacks_accepted=limit)
    assert granted == [True] * limit + [False] * (3 - limit)


async def test_a_takeback_asked_for_while_we_think_is_granted_and_gets_no_move(stage):
    game = await stage.game_in_progress(max_takebacks_accepted=1)
    stage.reply(game)
    await asyncio.sleep(0.2)
    game.answer_takeback(ANN, yes=True)
    await asyncio.sleep(5)
    assert (len(game.moves), len(stage.calls("move"))) == (3, 1)
