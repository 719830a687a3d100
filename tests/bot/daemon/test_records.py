"""What is kept of each game."""

import asyncio
from contextlib import closing

import chess
import chess.pgn
import pytest

from bot.model.pgn import as_pgn
from bot.model.reports import GameEnded, MovePlayed
from bot.sandbox import Break, Fault, Terms, User
from bot.store.archive import Archive, Selection
from lab.simulation import ME
from tests.bot.stage import ANN

RATED = Terms(180, 2, rated=True)


async def recorded(stage):
    """Each game with its moves, as the next run would find them."""
    await stage.kill()
    with closing(Archive(stage.daemon.folder)) as archive:
        return [(game, archive.moves(game.id)) for game in list(archive.games(Selection()))]


async def play_on(stage, game):
    await asyncio.sleep(2)
    stage.reply(game)
    await stage.our_move(game)
    await asyncio.sleep(0.1)


async def test_a_game_is_recorded_with_each_moves_score_depth_and_time(stage, tmp_path):
    game = await stage.game_in_progress(RATED, pgn_directory=str(tmp_path / "pgn"))
    await play_on(stage, game)
    game.resign(ANN)
    await asyncio.sleep(1)
    ((record, moves),) = await recorded(stage)
    assert (record.opponent, record.initial_s, record.increment_s) == ("Ann", 180, 2)
    assert (record.result, record.status, record.rating, record.rating_change) == (
        "win",
        "resign",
        1500,
        6,
    )
    assert [move.uci for move in moves] == game.moves
    found = stage.reported(MovePlayed)[-1].choice.search
    last = moves[-1]
    assert (last.assessment.score_cp, last.assessment.depth) == (found.score_cp, 3)
    assert (last.think_ms, last.clock_ms) == (1000, 182_000)

    with (tmp_path / "pgn" / f"Zeitnot vs Ann - {game.id}.pgn").open() as file:
        pgn = chess.pgn.read_game(file)
    assert (pgn.headers["Result"], pgn.headers["WhiteRatingDiff"], pgn.errors) == ("1-0", "+6", [])
    end = pgn.end()
    assert (end.clock(), end.eval().white().score(), end.eval_depth()) == (182, found.score_cp, 3)
    assert end.parent.clock() == moves[-2].clock_ms // 1000


async def test_a_game_that_ends_after_a_crash_is_recorded_whole_by_the_next_run(stage):
    game = await stage.game_in_progress(RATED)
    await stage.kill()
    stage.reply(game)
    game.end("outoftime", chess.BLACK)
    await stage.start()
    await asyncio.sleep(5)
    ((record, moves),) = await recorded(stage)
    assert (record.result, record.rating_change) == ("loss", -6)
    assert [move.source for move in moves] == [None, None, "search", None]


async def test_a_finished_game_whose_stream_cannot_be_had_is_recorded_later(stage):
    game = await stage.game_in_progress()
    stage.feed(game).interrupt(Break.RESET)
    stage.faults.plan("game_stream", Fault.HTML_502, times=1000)
    game.watchers.clear()
    game.resign(ANN)
    await stage.until(lambda: not stage.slots_taken)
    stage.faults.clear()
    await stage.until(lambda: stage.reported(GameEnded), within_s=700)
    assert [record.result for record, _ in await recorded(stage)] == ["win"]


async def test_moves_that_were_taken_back_leave_the_record(stage):
    game = await stage.game_in_progress()
    await play_on(stage, game)
    game.take_back(plies=2)
    await asyncio.sleep(1)
    stage.reply(game, "h7h5")
    game.resign(ANN)
    await asyncio.sleep(1)
    ((_, moves),) = await recorded(stage)
    assert [move.uci for move in moves] == game.moves
    assert [move.source for move in moves] == [None, None, "search", None]


@pytest.mark.parametrize(
    ("grouping", "files"),
    [
        ("opponent", ["Zeitnot games vs. .._x___y.pgn", "Zeitnot games vs. Ann.pgn"]),
        ("all", ["Zeitnot games.pgn"]),
    ],
)
async def test_pgn_files_are_grouped_and_a_name_stays_text(stage, tmp_path, grouping, files):
    await stage.start(pgn_directory=str(tmp_path / "pgn"), pgn_file_grouping=grouping)
    for opponent in (ANN, User('../x"]\ny'), ANN):
        game = stage.game(moves="e2e4 e7e5", opponent=opponent)
        await stage.our_move(game)
        game.resign(opponent)
        await asyncio.sleep(1)
    await stage.kill()
    paths = sorted((tmp_path / "pgn").iterdir())
    assert [path.name for path in paths] == files
    text = "".join(path.read_text() for path in paths)
    assert (text.count('[Black "Ann"]\n'), text.count('[Black "../x\\"] y"]\n')) == (2, 1)


@pytest.mark.parametrize(
    ("variant", "fen", "castling"),
    [
        ("standard", None, "e2e4 e7e5 g1f3 g8f6 f1c4 f8c5 e1h1"),
        ("chess960", "rk5r/pppppppp/8/8/8/8/PPPPPPPP/RK5R w KQkq - 0 1", "b1a1"),
        ("fromPosition", "rk5r/pppppppp/8/8/8/8/PPPPPPPP/RK5R w KQkq - 0 1", "b1h1"),
        ("fromPosition", "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R b KQkq - 0 9", "e8a8"),
    ],
)
async def test_the_pgn_of_each_variant_reads_back(stage, tmp_path, variant, fen, castling):
    await stage.start()
    game = stage.game(Terms(variant=variant, fen=fen), moves=castling)
    await asyncio.sleep(5)
    game.end("resign", game.color_of(ME))
    await asyncio.sleep(1)
    ((record, moves),) = await recorded(stage)
    (path := tmp_path / "game.pgn").write_text(as_pgn(record, moves, stage.sandbox.url))
    with path.open() as file:
        pgn = chess.pgn.read_game(file)
    assert (pgn.errors, pgn.end().board().board_fen()) == ([], game.board.board_fen())


async def test_a_record_has_the_moves_that_a_dead_stream_missed_before_game_finish(stage):
    game = await stage.game_in_progress()
    stage.faults.plan("game_stream", Fault.HTML_502, times=1000)
    stage.feed(game).interrupt(Break.RESET)
    stage.reply(game)
    game.resign(ANN)
    await asyncio.sleep(20)
    stage.faults.clear()
    await stage.until(lambda: stage.reported(GameEnded), within_s=30)
    ((_, moves),) = await recorded(stage)
    assert [move.uci for move in moves] == game.moves
