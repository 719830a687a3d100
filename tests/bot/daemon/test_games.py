"""Whole games, and the events within one, through berserk and the sandbox."""

import asyncio

import chess
import pytest

from bot.daemon.active_games import JUST_ENDED_S
from bot.model.records import Ending
from bot.model.reports import GameEnded, MovePlayed
from bot.sandbox import Break, Fault, Terms, User
from engine import Engine, Limits
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ

CHESS960 = "nrkbqnbr/pppppppp/8/8/8/8/PPPPPPPP/NRKBQNBR w KQkq - 0 1"
BLACK_FIRST = "4k3/pppp4/8/8/8/8/4PPPP/4K3 b - - 0 40"


@pytest.mark.parametrize(
    ("opponent", "terms", "their_color"),
    [
        (ANN, BLITZ, "white"),
        (User("Rival", title="BOT"), Terms(60, 1, rated=True), "black"),
        (User(), Terms(0, 1), "white"),
        (ANN, Terms(variant="chess960", fen=CHESS960), "black"),
        (ANN, Terms(variant="fromPosition", fen=BLACK_FIRST), "white"),
    ],
    ids=["person", "bot", "anonymous", "chess960", "from-position"],
)
async def test_a_challenge_becomes_a_game_that_is_played_to_its_end(
    stage, opponent, terms, their_color
):
    stage.partner(opponent)
    await stage.start(challenge={"accept_bot": True})
    offer = stage.site.challenge(opponent, ME, terms, their_color)
    await stage.until(lambda: stage.reported(GameEnded), within_s=3000)
    game = stage.site.rooms[offer.id].game
    assert game.status in ("mate", "draw", "stalemate")
    result = "win" if game.status == "mate" else "draw"
    assert stage.reported(GameEnded) == [GameEnded(game.id, result, game.status)]
    assert {call.status for call in stage.calls("move")} == {200}
    assert len(stage.reported(MovePlayed)) == len(stage.calls("move"))
    assert stage.slots_taken == 0


async def test_the_lichess_ai_is_played_though_it_has_no_id_and_holds_each_move(stage):
    ai = User(ai_level=3)
    stage.partner(ai, at_random=False)
    await stage.start()
    game = stage.game(color=chess.BLACK, opponent=ai)
    await stage.until(lambda: len(game.moves) > 10)
    assert stage.snapshot().games[0].opponent.label == "AI level 3"
    assert {call.status for call in stage.calls("move")} <= {200, None}
    assert 500 <= stage.snapshot().lag_ms < 550


async def test_several_games_run_at_once_each_on_its_own_board(stage):
    stage.partner(at_random=False)
    await stage.start(challenge={"concurrency": 4})
    for color in ("white", "black") * 2:
        stage.site.challenge(ANN, ME, BLITZ, color)
    await stage.until(lambda: len(stage.reported(MovePlayed)) > 16)
    games = stage.site.games_of(ME)
    assert len({game.board.fen() for game in games}) == 4
    assert {played.game_id for played in stage.reported(MovePlayed)} == {game.id for game in games}
    assert {call.status for call in stage.calls("move")} == {200}


async def test_greetings_name_the_players_and_are_not_repeated_after_a_reconnection(stage):
    greeting = {"hello": "Hi {opponent}, I am {me}{x}", "goodbye_spectators": "Bye"}
    await stage.start(greeting=greeting)
    game = stage.game(opponent=User("{me}"))
    await stage.our_move(game)
    stage.feed(game).interrupt(Break.RESET)
    await asyncio.sleep(3)
    game.end("aborted")
    await asyncio.sleep(3)
    said = [(line["room"], line["text"]) for line in stage.site.rooms[game.id].chat]
    assert said == [("player", "Hi {me}, I am Zeitnot"), ("spectator", "Bye")]


async def test_a_repeated_game_start_opens_no_second_stream(stage):
    game = await stage.game_in_progress()
    for _ in range(3):
        stage.event_feed.send({"type": "gameStart", "game": {"gameId": game.id}})
    await asyncio.sleep(1)
    game.resign(ANN)
    await asyncio.sleep(2)
    stage.event_feed.send({"type": "gameStart", "game": {"gameId": game.id}})
    await asyncio.sleep(1)
    assert len(stage.calls("game_stream")) == 1


@pytest.mark.parametrize(
    "repeat",
    [
        lambda game: game.answer_draw(ANN, yes=True),
        lambda game: game.answer_draw(ME, yes=True),
        lambda game: game.answer_takeback(ANN, yes=True),
        lambda game: game.add_time(chess.WHITE, 15),
    ],
    ids=["their-offer", "our-offer", "takeback-offer", "added-time"],
)
async def test_a_state_that_repeats_the_position_starts_no_second_search(stage, repeat):
    searches = []

    async def counted(job, usual):
        searches.append(job)
        return await usual(job)

    stage.use_search(counted)
    game = await stage.game_in_progress()
    stage.reply(game)
    await asyncio.sleep(0.5)
    repeat(game)
    await stage.our_move(game)
    await asyncio.sleep(5)
    assert (len(searches), len(stage.calls("move"))) == (2, 2)
    assert stage.reported(MovePlayed)[-1].lag_ms < 2


async def test_a_takeback_in_mid_search_drops_the_result(stage):
    game = await stage.game_in_progress()
    stage.reply(game)
    await asyncio.sleep(0.5)
    game.take_back(plies=1)
    await asyncio.sleep(15)
    assert len(stage.calls("move")) == 1
    stage.reply(game)
    await stage.our_move(game)


async def test_a_position_that_is_taken_back_to_is_answered_again(stage):
    game = await stage.game_in_progress()
    game.take_back(plies=1)
    await stage.our_move(game)
    assert [call.status for call in stage.calls("move")] == [200, 200]


async def test_a_game_that_ends_in_mid_search_gets_no_move(stage):
    game = await stage.game_in_progress()
    stage.reply(game)
    await asyncio.sleep(0.5)
    game.resign(ANN)
    await asyncio.sleep(30)
    assert len(stage.calls("move")) == 1
    assert stage.reported(GameEnded) == [GameEnded(game.id, "win", "resign")]


async def test_a_game_that_ends_only_on_the_event_stream_frees_its_slot_at_once(stage):
    game = await stage.game_in_progress()
    stage.reply(game)
    stage.feed(game).interrupt(Break.SILENCE)
    await asyncio.sleep(0.5)
    game.resign(ANN)
    assert await stage.until(lambda: stage.slots_taken == 0) < 0.1
    await asyncio.sleep(30)
    assert stage.reported(GameEnded) == [GameEnded(game.id, "win", "resign")]
    assert (len(stage.calls("move")), stage.snapshot().games) == (1, ())


async def test_a_claimable_repetition_that_nobody_claims_is_played_on(stage):
    await stage.start()
    game = stage.game(moves="g1f3 g8f6 f3g1 f6g8 " * 2)
    assert game.board.is_repetition(3)
    await stage.our_move(game)
    assert stage.reported(MovePlayed)[0].choice.source == "search"


@pytest.mark.parametrize("e1g1", [False, True])
async def test_castling_is_read_in_both_spellings(stage, e1g1):
    stage.script("e1h1")
    await stage.start()
    game = stage.game(moves="e2e4 e7e5 g1f3 g8f6 f1c4 f8c5")
    game.spells_castling_e1g1 = e1g1
    await stage.our_move(game)
    stage.reply(game, "e8h8")
    await stage.our_move(game)
    assert game.moves[6:8] == (["e1g1", "e8g8"] if e1g1 else ["e1h1", "e8h8"])
    assert len(stage.reported(MovePlayed)) == 2
    assert len(stage.calls("game_stream")) == 1


async def test_from_position_keeps_chess960_castling_rights(stage):
    stage.script("b1a1")
    await stage.start()
    fen = "rk5r/pppppppp/8/8/8/8/PPPPPPPP/RK5R w KQkq - 0 1"
    game = stage.game(Terms(variant="fromPosition", fen=fen))
    await stage.our_move(game)
    stage.reply(game, "b8h8")
    await stage.our_move(game)
    assert game.moves[:2] == ["b1a1", "b8h8"]


async def test_a_forced_move_needs_no_engine(stage):
    stage.use_engine(None)
    await stage.start()
    game = stage.game(color=chess.BLACK, moves="e2e4 f7f6 d1h5")
    assert await stage.our_move(game) < 0.01


async def test_an_error_in_the_search_still_gives_a_move_and_spares_other_games(stage):
    class Faulty(Engine):
        def search(self, board, limits, **options):
            if board.turn == chess.WHITE:
                raise RuntimeError("a fault")
            return super().search(board, Limits(depth=2), **options)

    stage.use_engine(Faulty(hash_mb=1))
    await stage.start()
    stricken = stage.game(moves="e2e4 e7e5 f1c4 b8c6 d1h5 g8f6")
    sound = stage.game(color=chess.BLACK, moves="e2e4")
    await stage.until(lambda: len(stage.reported(MovePlayed)) == 2)
    sources = {played.game_id: played.choice.source for played in stage.reported(MovePlayed)}
    assert sources == {stricken.id: "fallback", sound.id: "search"}
    assert stricken.status == "mate"
    (error,) = stage.take_errors()
    assert (error["game"], error["fen"][:14]) == (stricken.id, "r1bqkb1r/pppp1")


async def test_a_search_that_never_returns_is_not_waited_for(stage):
    stage.use_search(lambda job, usual: asyncio.Event().wait())
    await stage.start()
    game = stage.game(Terms(30), moves="e2e4 e7e5")
    assert await stage.our_move(game) < 25
    assert len(stage.take_errors()) == 1


async def test_a_game_from_an_impossible_position_is_still_played(stage):
    await stage.start()
    fen = "4k3/8/8/8/8/PPPPPPPP/PPPPPPPP/4K3 w - - 0 1"
    await stage.our_move(stage.game(Terms(variant="fromPosition", fen=fen)))
    assert len(stage.take_errors()) == 1


async def test_a_fault_of_ours_in_one_game_is_outlived(stage):
    faults = [RuntimeError("a fault")]

    def faulty_listener(report):
        if faults:
            raise faults.pop()

    stage.listeners.append(faulty_listener)
    game = await stage.game_in_progress()
    stage.reply(game)
    await stage.our_move(game)
    assert [error["game"] for error in stage.take_errors()] == [game.id]
    assert stage.slots_taken == 1


async def test_a_finished_game_is_shown_with_its_result_for_a_while(stage):
    game = await stage.game_in_progress(greeting={"goodbye": "Good game!"})
    stage.faults.plan("chat", Fault.HANG)
    game.resign(ANN)
    await asyncio.sleep(1)
    ending = Ending("win", "resign")
    assert [view.ending for view in stage.snapshot().games] == [ending]
    await stage.until(lambda: not stage.snapshot().games)
    assert [view.ending for view in stage.snapshot().just_ended] == [ending]
    await asyncio.sleep(JUST_ENDED_S + 1)
    assert stage.snapshot().just_ended == ()


async def test_a_game_that_ended_while_the_bot_was_down_is_not_shown(stage):
    game = await stage.game_in_progress()
    await stage.kill()
    game.resign(ANN)
    await stage.start()
    await stage.until(lambda: stage.reported(GameEnded))
    await asyncio.sleep(1)
    assert stage.snapshot().games + stage.snapshot().just_ended == ()


async def test_a_game_in_an_unknown_variant_is_given_up_at_once(stage):
    await stage.start()
    game = stage.game(Terms(variant="duck"))
    assert await stage.until(lambda: game.status == "aborted") < 1


async def test_each_move_has_one_line_in_the_log_and_a_keep_alive_has_none(stage):
    game = await stage.game_in_progress(Terms(1800))
    stage.logs.clear()
    await asyncio.sleep(100)
    assert stage.logs == []
    stage.reply(game)
    await stage.our_move(game)
    assert [(entry["event"], entry["game"]) for entry in stage.logs] == [("move", game.id)]


async def test_moves_share_one_warm_connection_whatever_the_chat_does(stage):
    stage.faults.round_trip_s = 0.05
    stage.faults.plan("chat", Fault.HANG)
    stage.partner(at_random=False)
    await stage.start(greeting={"hello": "Hello"})
    game = stage.game()
    await stage.until(lambda: len(game.moves) > 12)
    assert len({call.peer for call in stage.calls("move")}) == 1
