"""The sandbox as plain berserk sees it, with none of the bot's own client."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import berserk
import chess
import pytest
from berserk.exceptions import ResponseError

from bot.sandbox import Terms, User
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ

CASTLING = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"


@pytest.fixture
def blocking():
    with ThreadPoolExecutor(1) as thread:
        yield lambda *call: asyncio.get_running_loop().run_in_executor(thread, *call)


@pytest.fixture
def session(stage):
    with berserk.TokenSession(stage.token) as token_session:
        token_session.trust_env = False
        yield token_session


@pytest.fixture
def lichess(stage, session):
    url = stage.sandbox.url
    return berserk.Client(session, url, explorer_url=url, tablebase_url=url)


@pytest.fixture
def post(stage, session, blocking):
    async def status_and_error(path, **form):
        response = await blocking(session.post, stage.sandbox.url + path, form)
        return response.status_code, response.json().get("error")

    return status_and_error


async def test_berserk_can_accept_a_challenge_and_play(stage, lichess, blocking):
    offer = stage.site.challenge(ANN, ME, Terms(60, 2), "black")
    events = lichess.bots.stream_incoming_events()
    assert (await blocking(next, events))["challenge"]["timeControl"]["limit"] == 60
    await blocking(lichess.challenges.accept, offer.id)
    assert (await blocking(next, events))["game"]["isMyTurn"]
    states = lichess.bots.stream_game_state(offer.id)
    assert (await blocking(next, states))["clock"] == {"initial": 60_000, "increment": 2000}
    await blocking(lichess.bots.make_move, offer.id, "e2e4")
    assert (await blocking(next, states))["wtime"] == timedelta(seconds=60)
    await blocking(lichess.bots.post_message, offer.id, "Hello")
    assert (await blocking(next, states))["text"] == "Hello"
    await blocking(lichess.bots.resign_game, offer.id)
    assert [state["status"] for state in await blocking(list, states)] == ["aborted"]
    assert (await blocking(next, events))["type"] == "gameFinish"
    with pytest.raises(ResponseError, match="404"):
        await blocking(lichess.challenges.accept, offer.id)


async def test_a_stream_is_chunked_with_a_blank_line_every_7_seconds(stage, session, blocking):
    url = f"{stage.sandbox.url}/api/stream/event"
    response = await blocking(lambda: session.get(url, stream=True))
    chunks = response.iter_content(None)
    heard = [(await blocking(next, chunks), round(stage.clock.now())) for _ in range(2)]
    assert (response.headers["Transfer-Encoding"], heard) == ("chunked", [(b"\n", 7), (b"\n", 14)])
    second = await blocking(lambda: session.get(url, stream=True))
    assert await blocking(list, chunks) == []
    second.close()


@pytest.mark.parametrize(
    ("action", "answer"),
    [
        ("move/e2e5", (400, "Piece on e2 cannot move to e5")),
        ("move/x", (400, "Invalid UCI: x")),
        ("abort", (400, "This game can no longer be aborted")),
        ("claim-victory", (400, "You cannot claim the win on this game")),
        ("claim-draw", (400, "You cannot claim draw on this game")),
        ("chat", (400, "Invalid chat message")),
        ("takeback/no", (200, None)),
    ],
)
async def test_errors_are_worded_as_on_lichess(stage, post, action, answer):
    game = stage.game(moves="d2d4 d7d5")
    assert await post(f"/api/bot/game/{game.id}/{action}") == answer


async def test_only_the_player_on_move_may_move(stage, post):
    theirs, waiting = stage.site.start_game(ANN, User("Bo"), BLITZ), stage.game(color=chess.BLACK)
    answers = [await post(f"/api/bot/game/{id_}/move/e2e4") for id_ in (theirs.id, "x", waiting.id)]
    assert answers == [
        (404, "Not your game"),
        (404, "No such game"),
        (400, "Not your turn, or game already over"),
    ]


@pytest.mark.parametrize(("variant", "e1g1"), [("fromPosition", 200), ("chess960", 400)])
async def test_chess960_takes_only_king_takes_rook(stage, post, variant, e1g1):
    for uci, status in (("e1h1", 200), ("e1g1", e1g1)):
        game = stage.game(Terms(variant=variant, fen=CASTLING))
        assert (await post(f"/api/bot/game/{game.id}/move/{uci}"))[0] == status


async def test_a_move_with_an_offer_first_repeats_the_position(stage, lichess, post, blocking):
    game = stage.game(moves="d2d4 d7d5")
    states = lichess.bots.stream_game_state(game.id)
    await blocking(next, states)
    await post(f"/api/bot/game/{game.id}/move/c2c4?offeringDraw=true")
    game.answer_draw(ANN, yes=True)
    seen = [
        (len(s["moves"].split()), s["wdraw"], s["status"]) for s in await blocking(list, states)
    ]
    assert seen == [(2, True, "started"), (3, True, "started"), (3, True, "draw")]


async def test_a_chat_line_with_a_link_is_dropped_without_a_word(stage, post):
    game = stage.game()
    answer = await post(f"/api/bot/game/{game.id}/chat", room="player", text="see example.com")
    assert (answer, stage.site.rooms[game.id].chat) == ((200, None), [])


async def test_the_account_may_be_asked_for_30_times_in_five_minutes(stage, lichess, blocking):
    for _ in range(30):
        await blocking(lichess.account.get)
    with pytest.raises(ResponseError, match="429"):
        await blocking(lichess.account.get)
    await asyncio.sleep(301)
    assert (await blocking(lichess.account.get))["title"] == "BOT"
