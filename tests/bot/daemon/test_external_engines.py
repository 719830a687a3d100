"""An external engine in whole games: what it is told, and what happens when it fails."""

import asyncio
import re
import sys
from contextlib import closing

import chess
import chess.pgn
import chess.variant
import pytest

from bot.common.errors import SetupError
from bot.model.challenges import GameTerms
from bot.model.pgn import as_pgn
from bot.model.reports import EngineFailed, MovePlayed
from bot.model.status import as_status
from bot.sandbox import Terms, User
from bot.store.archive import Archive, Selection
from lab.simulation import ME
from tests.bot.external import EXAMPLES, Scripted, installed, python_engine
from tests.bot.stage import ANN, BLITZ

ANY_MOVE = """
import random

def choose_move(board, limits):
    return random.choice(limits.root_moves)
"""
LOCKED = "2b1k3/8/8/1p1p1p1p/pPpPpPpP/P1P1P1P1/8/2B1K3 w - - 0 1"
ROOK_ENDING = "8/8/8/3k4/8/8/8/R3K3 w - - 0 1"


@pytest.fixture
def scripted(tmp_path):
    yield (engine := Scripted(tmp_path))
    assert engine.living() == []


def numbers(go_line):
    return {name: int(number) for name, number in re.findall(r"(\w+) (\d+)\b", go_line)}


def failures(stage):
    return [(failure.cause, failure.outcome) for failure in stage.reported(EngineFailed)]


async def play_on(stage, game, moves):
    for _ in range(moves):
        stage.reply(game)
        await stage.our_move(game)
    await asyncio.sleep(0.1)


async def records(stage):
    await stage.daemon.dispatcher.store.db.flush()
    with closing(Archive(stage.daemon.folder)) as archive:
        return [(game, archive.moves(game.id)) for game in archive.games(Selection())]


async def test_it_gets_its_options_its_directory_and_both_clocks_less_the_lag(
    stage, scripted, tmp_path
):
    options = {"hash": 8, "own book": "No", "Style": "wild", "go_commands": {"depth": 9}}
    settings = scripted.settings(uci_options=options, working_dir=str(tmp_path))
    await stage.start(engine=settings, move_overhead=500)
    game = stage.game(Terms(60, 2), chess.BLACK, moves="e2e4 e7e5 g1f3")
    game.add_time(chess.WHITE, 30)
    await stage.our_move(game)
    assert set(scripted.heard("setoption")) == {
        "setoption name Hash value 8",
        "setoption name Own Book value false",
        "setoption name Style value Wild",
    }
    assert set(scripted.heard("cwd")) == {f"cwd {tmp_path}"}
    (go,) = scripted.heard("go")
    expected = {"wtime": 92_000 - 100, "btime": 60_000 - 500 - 100, "winc": 2000, "binc": 2000}
    assert numbers(go) == pytest.approx(expected | {"depth": 9}, abs=5)


async def test_its_scores_reach_the_chat_the_status_the_draw_rules_and_the_record(stage, scripted):
    resigning = {"resign_enabled": True, "resign_score": -500, "resign_moves": 2}
    settings = scripted.settings({"score": "cp -600"}, draw_or_resign=resigning)
    game = await stage.game_in_progress(engine=settings)
    assert await stage.say(game, "!eval") == [
        "I make it -6.00 pawns for me. That is the number I play by: a search to depth 7 with"
        " Scripted 1."
    ]
    assert (await stage.say(game, "!name"))[0].endswith("I play with Scripted 1.")
    assert await stage.say(game, "!easier") == [
        "The engine that I play with has only one strength."
    ]
    (shown,) = as_status(stage.snapshot())["games"]
    assert (shown["score"], shown["depth"]) == ("-6.00", 7)
    assert re.fullmatch("Scripted 1 #[0-9a-f]{6}", shown["engine"])
    stage.reply(game)
    await stage.until(lambda: game.is_over)
    await asyncio.sleep(5)
    ((record, moves),) = await records(stage)
    assert (record.status, record.engine) == ("resign", shown["engine"])
    assert (moves[2].source, moves[2].assessment.score_cp) == ("search", -600)
    assert scripted.heard()[-1] == "quit"


async def test_a_mate_is_read_as_one(stage, scripted):
    game = await stage.game_in_progress(engine=scripted.settings({"score": "mate 4"}))
    assert (await stage.say(game, "!eval"))[0].startswith("I mate in 3.")


async def test_without_scores_nothing_is_made_up_and_no_draw_is_taken(stage, scripted):
    drawing = {"offer_draw_enabled": True, "offer_draw_moves": 1, "offer_draw_pieces": 32}
    game = await stage.game_in_progress(
        engine=scripted.settings({"silent": None}, draw_or_resign=drawing)
    )
    assert await stage.say(game, "!eval") == ["My engine gave no score for its last move."]
    assert (game.draw_offers, as_status(stage.snapshot())["games"][0]["score"]) == (set(), None)


async def test_the_shipped_book_is_used_only_if_it_is_asked_for(stage, scripted):
    await stage.start(engine=scripted.settings(shipped_book=None))
    await stage.our_move(stage.game())
    loaded = stage.load(engine=scripted.settings(shipped_book=True))
    stage.daemon.reload(loaded.config, loaded.assets)
    await stage.our_move(stage.game())
    await asyncio.sleep(0.1)
    assert stage.sources() == ["search", "book"]


async def test_a_ponder_hit_is_told_and_keeps_the_score_and_a_miss_is_stopped(stage, scripted):
    game = await stage.game_in_progress(engine=scripted.settings(ponder=True))
    await asyncio.sleep(5)
    assert scripted.heard()[-1].startswith("go ponder")
    stage.reply(game, min(map(str, game.board.legal_moves)))
    await stage.our_move(game)
    await asyncio.sleep(5)
    assert (scripted.heard("ponderhit"), scripted.heard("stop")) == (["ponderhit"], [])
    assert stage.reported(MovePlayed)[-1].choice.assessment.score_cp == 25
    await play_on(stage, game, 1)
    assert (scripted.heard("stop"), failures(stage)) == (["stop"], [])


async def test_pondering_stops_when_other_games_need_the_cores(stage, scripted):
    rule = {"when": {"opponent": "bot"}, "engine": {"external": False}}
    await stage.game_in_progress(engine=scripted.settings(ponder=True), rules=[rule])
    others = [stage.game(moves="e2e4 e7e5", opponent=User(name, "BOT")) for name in ("A", "B")]
    await stage.until(lambda: all(len(game.moves) == 3 for game in others))
    assert scripted.heard()[-1] == "stop"


async def test_it_gets_root_moves_from_the_tables(stage, scripted, outside_data):
    syzygy = {"enabled": True, "paths": str(outside_data("syzygy"))}
    await stage.start(engine=scripted.settings(lichess_bot_tbs={"syzygy": syzygy}))
    game = stage.game(Terms(180, variant="fromPosition", fen=ROOK_ENDING))
    await stage.our_move(game)
    await asyncio.sleep(0.1)
    allowed = scripted.heard("go")[0].partition("searchmoves ")[2].split()
    assert game.moves[0] in allowed
    assert len(allowed) < chess.Board(ROOK_ENDING).legal_moves.count()
    assert stage.reported(MovePlayed)[0].choice.assessment.table_result == 2


async def test_a_move_outside_the_tables_root_moves_is_not_played(stage, tmp_path, outside_data):
    syzygy = {"enabled": True, "paths": str(outside_data("syzygy"))}
    source = "def choose_move(board, limits):\n    return 'Ra5'\n"
    await stage.start(engine=python_engine(tmp_path, source, lichess_bot_tbs={"syzygy": syzygy}))
    game = stage.game(Terms(180, variant="fromPosition", fen="8/8/1k6/8/8/8/8/R3K3 w - - 0 1"))
    await stage.our_move(game)
    await asyncio.sleep(0.1)
    assert (game.moves[0] != "a1a5", stage.sources()) == (True, ["tablebase"])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("exit", "exited with status 1: out of ideas"),
        ("crash", "died (Abort"),
        ("orphan", "exited with status 3"),
        ("hang", "gave no move in 4"),
        ("flood", "flooded its output"),
        ("flood-errors", "flooded its output"),
        ("endless-line", "flooded its output"),
        ("illegal", "answered a bad move (illegal uci: 'a1h8'"),
        ("nonsense", "answered a bad move (invalid uci:"),
        ("pass", "gave no move"),
    ],
)
async def test_after_a_failure_ours_plays_that_move_and_it_plays_the_next(
    stage, scripted, fault, cause
):
    game = await stage.game_in_progress(engine=scripted.settings({"on-4": fault}))
    await play_on(stage, game, 2)
    assert stage.sources() == ["search", "substitute", "search"]
    (failure,) = as_status(stage.snapshot())["engine_failures"]
    assert failure["cause"].startswith(cause)
    assert failure["cause"].isprintable()
    assert (failure["game"], failure["outcome"]) == (game.id, "the built-in engine plays this move")
    assert [e["cause"] for e in stage.logs if e["event"] == "the engine failed"] == [
        failure["cause"]
    ]
    assert len(scripted.living()) == 1
    assert game.clock.left_s(chess.WHITE) > 120


async def test_an_engine_that_overthinks_is_asked_for_its_move_which_is_no_failure(stage, scripted):
    await stage.start(engine=scripted.settings({"always": "wait"}))
    game = stage.game(Terms(60), moves="e2e4 e7e5")
    await asyncio.sleep(2)
    assert as_status(stage.snapshot())["games"][0]["score"] == "+0.25"
    assert await stage.our_move(game) == pytest.approx(53 / 4 - 2, abs=0.5)
    stage.reply(game)
    assert await stage.our_move(game) == pytest.approx(39.6 / 8, abs=0.5)
    assert failures(stage) == []
    assert [entry["event"] for entry in stage.logs].count("the engine had to be told to move") == 1


async def test_an_engine_that_ends_between_moves_is_started_again_and_misses_none(stage, scripted):
    game = await stage.game_in_progress(engine=scripted.settings({"exit-after-move": None}))
    await play_on(stage, game, 3)
    assert stage.sources() == ["search"] * 4
    assert {outcome for _, outcome in failures(stage)} == {"it is started again"}


async def test_an_engine_that_always_hangs_is_given_up_while_there_is_time_left(stage, scripted):
    game = await stage.game_in_progress(Terms(60), engine=scripted.settings({"always": "hang"}))
    await play_on(stage, game, 5)
    assert stage.sources() == ["substitute"] * 6
    assert failures(stage)[2:] == [
        (failures(stage)[2][0], "the built-in engine plays the rest of the game")
    ]
    assert (scripted.living(), game.clock.left_s(chess.WHITE) > 25) == ([], True)


async def test_a_move_does_not_wait_for_a_slow_start(stage, scripted):
    settings = scripted.settings({"once": "exit", "slow-restart": None})
    game = await stage.game_in_progress(engine=settings)
    stage.reply(game)
    assert await stage.our_move(game) < 15
    assert failures(stage)[-1] == ("is still starting", "the built-in engine plays this move")


async def test_without_a_substitute_it_is_asked_again(stage, scripted):
    await stage.game_in_progress(engine=scripted.settings({"once": "exit"}, substitute=False))
    assert stage.sources() == ["search"]
    assert [outcome for _, outcome in failures(stage)] == ["it is started again"]


async def test_without_a_substitute_three_failures_in_a_row_resign_the_game(stage, scripted):
    await stage.start(engine=scripted.settings({"always": "illegal"}, substitute=False))
    game = stage.game(moves="e2e4 e7e5")
    await stage.until(lambda: game.is_over)
    assert (game.status, len(game.moves), len(scripted.heard("go"))) == ("resign", 2, 3)
    assert failures(stage)[-1][1] == "the bot resigns"


async def test_a_takeback_during_its_search_is_no_failure(stage, scripted):
    await stage.start(engine=scripted.settings({"on-4": "hang"}))
    game = stage.game(moves="e2e4 e7e5 g1f3 b8c6")
    await asyncio.sleep(2)
    game.take_back(2)
    await stage.our_move(game)
    await asyncio.sleep(0.1)
    assert (stage.sources(), failures(stage), len(scripted.living())) == (["search"], [], 1)


async def test_one_that_ignores_quit_is_killed_after_its_game(stage, scripted):
    game = await stage.game_in_progress(engine=scripted.settings({"ignore-quit": None}))
    game.end("draw")
    await asyncio.sleep(5)
    assert (scripted.living(), failures(stage)) == ([], [])


async def test_a_correspondence_game_keeps_no_process_between_its_moves(stage, scripted):
    settings = {"engine": scripted.settings(), "correspondence": {"move_time": 7}}
    await stage.game_in_progress(Terms(None, days=1), **settings)
    assert (scripted.heard("go"), scripted.living()) == (["go movetime 7000"], [])


@pytest.mark.parametrize("silence", [False, True])
async def test_its_standard_error_goes_to_the_log_unless_it_is_silenced(stage, scripted, silence):
    await stage.start(engine=scripted.settings(silence_stderr=silence))
    said = [entry["line"] for entry in stage.logs if entry["event"] == "the engine says"]
    assert said == ([] if silence else ["hello from standard error"])


async def test_a_reload_changes_the_engine_in_mid_game(stage, scripted):
    game = await stage.game_in_progress(engine=scripted.settings())
    loaded = stage.load(engine=scripted.settings({"name": "Scripted 2"}))
    await stage.daemon.try_engines(loaded.config, loaded.assets)
    stage.daemon.reload(loaded.config, loaded.assets)
    await play_on(stage, game, 1)
    assert stage.snapshot().games[0].engine.startswith("Scripted 2")
    assert (len(scripted.living()), failures(stage)) == (1, [])


async def test_the_bot_does_not_start_with_an_option_that_the_engine_lacks(stage, scripted):
    stage.launch(engine=scripted.settings(uci_options={"Contempt": 20, "Hash": 65}))
    with pytest.raises(SetupError) as raised:
        await stage.stopped()
    assert "'Hash' to be at most 64" in str(raised.value)
    assert "has no option Contempt; it has Hash, Own Book, Style" in str(raised.value)


async def test_an_engine_that_will_not_start_ends_the_bot_only_after_its_running_games(
    stage, tmp_path
):
    game = stage.game(moves="e2e4 e7e5")
    offer = stage.site.challenge(User("Bob"), ME, BLITZ)
    stage.launch(engine=python_engine(tmp_path, "import absent"), challenge={"concurrency": 2})
    await stage.our_move(game)
    await play_on(stage, game, 2)
    assert (stage.sources(), offer.decline_reason) == (["substitute"] * 3, "later")
    game.end("draw")
    with pytest.raises(SetupError, match="No module named 'absent'"):
        await stage.stopped()


async def test_a_variant_that_it_does_not_declare_is_declined_or_else_played_by_ours(
    stage, scripted
):
    await stage.start(engine=scripted.settings())
    terms = Terms(180, variant="chess960", fen=chess.Board.from_chess960_pos(7).fen())
    offer = stage.site.challenge(ANN, ME, terms)
    await stage.until(lambda: offer.decline_reason)
    assert stage.snapshot().declines[0].cause == "Scripted 1 does not declare chess960"
    with pytest.raises(SetupError, match="does not play chess960"):
        await stage.daemon.challenge(
            stage.residents("Rival")[0].name, GameTerms(180, variant="chess960")
        )
    await stage.our_move(stage.game(terms))
    await asyncio.sleep(0.1)
    assert stage.sources() == ["substitute"]


@pytest.mark.parametrize(
    "variant",
    ["antichess", "atomic", "crazyhouse", "horde", "kingOfTheHill", "racingKings", "threeCheck"],
)
async def test_a_variant_that_it_declares_is_played_to_the_end_and_recorded(
    stage, tmp_path, variant
):
    source = (
        f"import random\nVARIANTS = [{variant!r}]\nrandom.seed(1)\n"
        "def choose_move(board, limits):\n"
        "    assert board.ply() != 4\n"
        "    return random.choice(limits.root_moves)\n"
    )
    await stage.start(engine=python_engine(tmp_path, source), challenge={"variants": variant})
    stage.partner()
    kind = chess.variant.find_variant(variant)
    fen = kind.starting_fen if variant in ("horde", "racingKings") else None
    offer = stage.site.challenge(ANN, ME, Terms(600, 5, variant=variant, fen=fen), "black")
    await stage.until(lambda: offer.status != "created")
    game = stage.site.rooms[offer.id].game
    await stage.until(lambda: game.is_over, within_s=3600)
    await asyncio.sleep(5)
    assert game.status in ("mate", "variantEnd", "draw", "stalemate")
    assert stage.sources().count("substitute") == len(failures(stage)) <= 1
    assert {call.status for call in stage.calls("move")} == {200}
    ((record, moves),) = await records(stage)
    (tmp_path / "game.pgn").write_text(as_pgn(record, moves, "site"))
    with (tmp_path / "game.pgn").open() as file:
        replayed = chess.pgn.read_game(file).end().board()
    assert (type(replayed), replayed.board_fen()) == (kind, game.board.board_fen())
    assert record.result == {True: "win", False: "loss", None: "draw"}[game.winner]


async def test_a_python_file_may_print_import_its_neighbours_and_give_a_score(stage, tmp_path):
    (tmp_path / "engine.py").write_text("SCORE = 123.4")
    source = """
import sys
from engine import SCORE

def choose_move(board, limits):
    print("thinking for", limits.time, "of", limits.white_clock, sys.argv[1:])
    board.clear()
    return "Nf3", SCORE

if __name__ == "__main__":
    sys.exit("not to be run")
"""
    settings = python_engine(
        tmp_path, source, engine_options={"fast": None}, interpreter=sys.executable
    )
    game = await stage.game_in_progress(BLITZ, engine=settings)
    assert (game.moves[-1], as_status(stage.snapshot())["games"][0]["score"]) == ("g1f3", "+1.23")
    said = [entry["line"] for entry in stage.logs if entry["event"] == "the engine says"]
    assert said == ["thinking for 4.3225 of 172.9 ['--fast']"]


async def test_the_example_plays_a_whole_game(stage):
    await stage.start(
        engine={"external": True, "protocol": "python", "name": str(EXAMPLES / "greedy.py")}
    )
    stage.partner()
    game = stage.game(Terms(600, 5))
    await stage.until(lambda: game.is_over, within_s=3600)
    assert game.status in ("mate", "draw", "stalemate")
    assert (set(stage.sources()) - {"forced"}, failures(stage)) == ({"search"}, [])


@pytest.mark.parametrize(
    "fen", ["6k1/p4ppp/8/8/8/8/P4PPP/4R1K1 w - - 0 1", "1r4k1/p4ppp/8/8/8/8/P4PPP/6K1 b - - 0 1"]
)
async def test_an_xboard_engine_without_setboard_plays_from_a_position(stage, fen):
    settings = {"external": True, "protocol": "xboard", "name": installed("fairymax")}
    await stage.start(engine=settings | {"xboard_options": {"go_commands": {"depth": 3}}})
    game = stage.game(Terms(180, variant="fromPosition", fen=fen), color=chess.Board(fen).turn)
    await stage.our_move(game)
    assert (game.status, failures(stage)) == ("mate", [])


async def test_an_engine_that_answers_at_once_keeps_within_the_limit_on_requests(stage, tmp_path):
    await stage.start(engine=python_engine(tmp_path, ANY_MOVE))
    stage.partner(think_s=0.05)
    games = [stage.game(Terms(30, 1, variant="fromPosition", fen=LOCKED)) for _ in range(3)]
    await asyncio.sleep(10)
    assert len(stage.calls("move")) < 70
    await asyncio.sleep(55)
    assert sum(len(game.moves) for game in games) > 250
    assert stage.site.limits.busiest_minute <= 170


@pytest.mark.parametrize("score", ["mate 0", f"cp -900 time {'9' * 400}"])
async def test_a_score_that_makes_no_sense_is_no_score(stage, scripted, score):
    resigning = {"resign_enabled": True, "resign_moves": 1, "resign_score": -500}
    game = await stage.game_in_progress(
        engine=scripted.settings({"score": score}, draw_or_resign=resigning)
    )
    assert (game.is_over, stage.sources(), failures(stage)) == (False, ["search"], [])


async def test_the_new_game_is_announced_before_the_clock_runs_for_it(stage, scripted):
    await stage.start(engine=scripted.settings())
    game = stage.game(color=chess.BLACK)
    await asyncio.sleep(1)
    told = len(scripted.heard())
    assert scripted.heard()[-2:] == ["ucinewgame", "isready"]
    await play_on(stage, game, 1)
    assert [line.split()[0] for line in scripted.heard()[told:]] == ["position", "go"]


async def test_a_reload_does_not_take_a_variants_engine_from_its_game(stage, tmp_path):
    await stage.start(engine=python_engine(tmp_path, f"VARIANTS = ['horde']{ANY_MOVE}"))
    stage.partner()
    game = stage.game(Terms(600, variant="horde"))
    await stage.until(lambda: len(game.moves) > 3)
    loaded = stage.load()
    stage.daemon.reload(loaded.config, loaded.assets)
    await stage.until(lambda: len(game.moves) > 10)
    assert (game.is_over, set(stage.sources())) == (False, {"search"})


async def test_a_reload_mends_a_start_with_an_engine_that_hangs(stage, tmp_path):
    await stage.start(engine=python_engine(tmp_path, "import time\ntime.sleep(600)"))
    loaded = stage.load()
    stage.daemon.reload(loaded.config, loaded.assets)
    await asyncio.sleep(100)
    offer = stage.site.challenge(ANN, ME, BLITZ)
    await stage.until(lambda: offer.status == "accepted", within_s=5)
