"""Where moves come from besides a plain search: books, tables, online sources and pondering."""

import asyncio
import struct
from dataclasses import replace

import chess
import chess.polyglot
import pytest

import engine
from bot.config import Config
from bot.model.reports import MovePlayed
from bot.policy.capacity import Machine
from bot.sandbox import Fault, Terms
from lab.simulation import ME
from tests.bot.stage import ANN

START = chess.STARTING_BOARD_FEN
ENDING = Terms(variant="fromPosition", fen="8/8/8/8/8/2k5/8/KR6 w - - 0 1")
CLOUD = {"depth": 30, "knodes": 9, "pvs": [{"moves": "a2a3 e7e5", "cp": 12}]}
EXPLORER = {
    "moves": [
        {"uci": "h2h3", "white": 40, "draws": 20, "black": 40},
        {"uci": "b2b3", "white": 8, "draws": 2, "black": 2},
        {"uci": "g2g4", "white": 3, "draws": 0, "black": 0},
    ]
}
TABLE = {
    "category": "win",
    "moves": [
        {"uci": "b1b8", "category": "loss"},
        {"uci": "b1h1", "category": "loss"},
        {"uci": "b1b3", "category": "draw"},
    ],
}


def online(source, /, **rules):
    return {"online_moves": {source: {"enabled": True, **rules}}}


async def first_move(stage, settings, terms=None):
    await stage.start(engine=settings)
    game = stage.game(terms or Terms())
    await stage.our_move(game)
    await asyncio.sleep(0.1)
    return game.moves[0], stage.sources()[0]


def write_book(path, **weights):
    key = chess.polyglot.zobrist_hash(chess.Board())
    moves = {chess.Move.from_uci(uci): weight for uci, weight in weights.items()}
    entries = ((move.from_square << 6 | move.to_square, weight) for move, weight in moves.items())
    path.write_bytes(b"".join(struct.pack(">QHHI", key, *entry, 0) for entry in entries))
    return {"enabled": True, "book": {"standard": str(path)}, "selection": "best_move"}


async def test_the_users_book_comes_before_the_shipped_one(stage, tmp_path):
    polyglot = write_book(tmp_path / "book.bin", a2a4=1, h2h4=2)
    assert await first_move(stage, {"polyglot": polyglot, "shipped_book": True}) == ("h2h4", "book")


async def test_the_shipped_book_is_on_by_default(stage, tmp_path, monkeypatch):
    write_book(tmp_path / "shipped.bin", b2b4=1)
    monkeypatch.setattr("engine.book.SHIPPED_BOOK", tmp_path / "shipped.bin")
    assert await first_move(stage, {"shipped_book": Config().engine.shipped_book}) == (
        "b2b4",
        "book",
    )


async def test_a_book_that_is_damaged_later_costs_no_move(stage, tmp_path):
    await stage.start(engine={"polyglot": write_book(tmp_path / "book.bin", a2a4=1)})
    (tmp_path / "book.bin").write_text("cut")
    await stage.our_move(stage.game())
    await stage.until(lambda: stage.sources() == ["search"])


async def test_local_tablebases_decide_an_ending_and_a_certain_loss_is_resigned(
    stage, outside_data
):
    tables = {"SyzygyPath": str(outside_data("syzygy"))}
    await stage.start(engine={"uci_options": tables, "draw_or_resign": {"resign_enabled": True}})
    await stage.our_move(stage.game(ENDING))
    lost = stage.game(ENDING, chess.BLACK, moves="b1b8 c3d4 a1b2")
    await stage.until(lambda: lost.status == "resign", within_s=5)
    assert stage.reported(MovePlayed)[0].choice.assessment.table_result == 2


@pytest.mark.parametrize(
    ("has_tables", "means"), [(True, "tablebases"), (False, "classical evaluation")]
)
async def test_the_chat_names_what_decides_an_ending(stage, outside_data, has_tables, means):
    tables = {"SyzygyPath": str(outside_data("syzygy"))} if has_tables else {}
    await stage.start(engine={"uci_options": tables})
    game = stage.game(Terms(variant="fromPosition", fen="8/8/8/4k3/8/8/8/KBN5 w - - 0 1"))
    await stage.our_move(game)
    assert f"my {means}" in (await stage.say(game, "!eval"))[0]


async def test_no_online_source_is_asked_by_default(stage):
    stage.site.library.cloud[START] = CLOUD
    await first_move(stage, {})
    assert stage.calls("cloud") + stage.calls("explorer") + stage.calls("tablebase") == []


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (online("lichess_cloud_analysis"), ("a2a3", "cloud")),
        (online("lichess_opening_explorer"), ("b2b3", "explorer")),
        (online("lichess_opening_explorer", sort="games_played"), ("h2h3", "explorer")),
    ],
)
async def test_an_online_opening_is_chosen_by_the_rules(stage, settings, expected):
    stage.site.library.cloud[START], stage.site.library.explorer[START] = CLOUD, EXPLORER
    assert await first_move(stage, settings) == expected


@pytest.mark.parametrize(("quality", "source"), [("best", "tablebase"), ("suggest", "search")])
async def test_the_online_tablebase_keeps_the_result_and_gets_no_token(stage, quality, source):
    stage.site.library.tablebase[ENDING.fen.split()[0]] = TABLE
    move, found_by = await first_move(stage, online("online_egtb", move_quality=quality), ENDING)
    assert (move in ("b1b8", "b1h1"), found_by) == (True, source)
    assert not stage.calls("tablebase")[0].has_token


@pytest.mark.parametrize(
    ("changes", "rules"),
    [
        ({"pvs": [{"moves": "e2e5", "cp": 0}]}, {}),
        ({"pvs": [{"moves": "0000", "cp": 0}]}, {}),
        ({"pvs": [{"moves": 7}]}, {}),
        ({"depth": 19}, {}),
        ({}, {"min_time": 181}),
        ({}, {"max_time": 179}),
    ],
)
async def test_an_answer_that_is_illegal_or_outside_the_rules_is_not_used(stage, changes, rules):
    stage.site.library.cloud[START] = CLOUD | changes
    assert (await first_move(stage, online("lichess_cloud_analysis", **rules)))[1] == "search"


@pytest.mark.parametrize("fault", [Fault.HANG, Fault.NOT_JSON, Fault.RESET, Fault.RATE_LIMIT])
async def test_a_failing_source_costs_little_and_is_soon_left_alone(stage, fault):
    stage.faults.plan("explorer", fault, times=99)
    game = await stage.game_in_progress(Terms(60), engine=online("lichess_opening_explorer"))
    for _ in range(4):
        stage.reply(game)
        took_s = await stage.our_move(game)
        assert took_s < 3.2
    assert took_s < 1.1
    assert len(stage.calls("explorer")) <= 6


async def test_online_books_are_not_asked_after_enough_misses(stage):
    settings = online("lichess_cloud_analysis")
    settings["online_moves"]["max_out_of_book_moves"] = 2
    game = await stage.game_in_progress(engine=settings)
    for _ in range(3):
        stage.reply(game)
        await stage.our_move(game)
    assert len(stage.calls("cloud")) == 2


@pytest.mark.parametrize("is_foreseen", [True, False])
async def test_a_reply_that_was_pondered_for_long_is_answered_at_once(stage, is_foreseen):
    game = await stage.game_in_progress(engine={"ponder": True})
    foreseen = stage.reported(MovePlayed)[0].choice.search.ponder.uci()
    await asyncio.sleep(30)
    stage.reply(game, foreseen if is_foreseen else "h7h5")
    assert (await stage.our_move(game) < 0.1) == is_foreseen


async def test_pondering_yields_its_core_to_a_game_that_is_on_move_and_then_goes_on(stage):
    stage.host = replace(stage.host, machine=Machine(cores=1, memory_mb=1024))
    jobs = stage.spy_on_searches()
    pondering = await stage.game_in_progress(engine={"ponder": True})
    other = stage.game(moves="d2d4 d7d5")
    assert await stage.our_move(other) < 1.1
    await asyncio.sleep(1)
    assert [job.game_id for job in jobs] == [pondering.id, pondering.id, other.id, pondering.id]
    assert jobs[2].limits.clock is not None, "it should have had a whole core's time"


async def test_a_weaker_level_uses_neither_the_shipped_book_nor_the_opponents_time(stage):
    jobs = stage.spy_on_searches()
    settings = {"level": engine.FULL_STRENGTH - 1, "ponder": True, "shipped_book": True}
    await first_move(stage, settings)
    await asyncio.sleep(5)
    assert len(jobs) == 1


@pytest.mark.parametrize("settings", [{"rate_limiting_delay": 5000}, {"fake_think_time": True}])
async def test_a_deliberate_pause_takes_only_a_sliver_of_the_clock(stage, settings):
    game = await stage.game_in_progress(**settings)
    stage.reply(game)
    assert 3 < await stage.our_move(game) < 1 + 180 / 50


def both_openings():
    enabled = {"enabled": True}
    return {
        "online_moves": {"lichess_cloud_analysis": enabled, "lichess_opening_explorer": enabled}
    }


async def test_a_cloud_whose_quota_is_used_up_rests_alone(stage):
    stage.site.library.explorer[START] = EXPLORER
    stage.site.limits.count("cloud", ME, points=3000)
    await stage.start(engine=both_openings())
    for _ in range(20):
        offer = stage.site.challenge(ANN, ME, Terms(), "black")
        assert await stage.until(lambda offer=offer: offer.status == "accepted") < 1
        await asyncio.sleep(30)
    assert stage.sources() == ["explorer"] * 20
    assert [call.status for call in stage.calls("cloud")] == [429] * 3


@pytest.mark.parametrize("fault", [Fault.HANG, Fault.HTML_502])
async def test_a_sources_failures_count_against_it_alone(stage, fault):
    stage.faults.plan("cloud", fault, times=99)
    game = await stage.game_in_progress(engine=both_openings())
    for _ in range(5):
        stage.reply(game)
        await stage.our_move(game)
    asked = {call.query["fen"] for call in stage.calls("cloud")}
    assert (len(asked), len(stage.calls("explorer"))) == (3, 6)


async def test_the_explorers_player_source_is_taken_at_its_first_line(stage):
    stage.site.library.explorer[START] = EXPLORER
    assert await first_move(stage, online("lichess_opening_explorer", source="player")) == (
        "b2b3",
        "explorer",
    )
    assert stage.reported(MovePlayed)[0].think_ms < 10
    assert stage.calls("explorer")[0].peer not in stage.sandbox.peers


@pytest.mark.parametrize(
    ("variant", "asked_as"), [("fromPosition", "standard"), ("chess960", "chess960")]
)
async def test_from_position_is_asked_about_as_standard_chess(stage, variant, asked_as):
    await first_move(stage, both_openings(), Terms(variant=variant, fen=chess.STARTING_FEN))
    calls = stage.calls("cloud") + stage.calls("explorer")
    assert [call.query["variant"] for call in calls] == [asked_as] * 2


@pytest.mark.parametrize(
    "source", ["lichess_cloud_analysis", "lichess_opening_explorer", "online_egtb"]
)
async def test_an_online_move_does_not_throw_a_win_away_by_repetition(stage, source):
    library, position = stage.site.library, "4k3/8/8/8/8/8/Q7/4K3"
    library.cloud[position] = CLOUD | {"pvs": [{"moves": "a2a1", "mate": 9}]}
    library.explorer[position] = {"moves": [{"uci": "a2a1", "white": 99, "draws": 0, "black": 0}]}
    library.tablebase[position] = {
        "category": "win",
        "moves": [{"uci": "a2a1", "category": "loss"}],
    }
    terms = Terms(variant="fromPosition", fen="4k3/8/8/8/8/8/8/Q3K3 b - - 0 1")
    game = stage.game(terms, moves="e8e7 a1a2 e7e8 a2a1 e8e7 a1a2 e7e8")
    await stage.start(engine=online(source))
    await stage.our_move(game)
    assert len(stage.calls("cloud") + stage.calls("explorer") + stage.calls("tablebase")) == 1
    assert game.moves[-1] != "a2a1"
