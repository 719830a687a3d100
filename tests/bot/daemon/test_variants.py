"""The built-in engine in the seven variants, from the challenge to the record."""

import asyncio
import io

import chess
import chess.pgn
import pytest

import engine
from bot.lichess.variants import USUAL_VARIANTS, VARIANTS
from bot.model.pgn import as_pgn
from bot.policy import replies
from bot.sandbox import Terms
from lab.simulation import ME
from tests.bot.daemon.test_external_engines import records
from tests.bot.stage import ANN

OTHERS = [key for key in VARIANTS if key not in USUAL_VARIANTS]
EVERY_VARIANT = {"variants": list(VARIANTS)}


@pytest.mark.parametrize("level", [10, 6])
@pytest.mark.parametrize("variant", OTHERS)
async def test_a_challenge_is_played_by_search_won_and_recorded(stage, variant, level):
    await stage.start(challenge=EVERY_VARIANT, engine={"level": level, "shipped_book": True})
    stage.partner()
    offer = stage.site.challenge(ANN, ME, Terms(600, 5, variant=variant), "black")
    await stage.until(lambda: offer.status != "created")
    game = stage.site.rooms[offer.id].game
    await stage.until(lambda: game.is_over, within_s=3600)
    await asyncio.sleep(5)
    assert game.status in ("mate", "variantEnd", "stalemate", "draw")
    # A level draws its moves by chance, so it may now and then fail to win.
    assert game.winner == chess.WHITE or level < engine.FULL_STRENGTH
    result = {chess.WHITE: "win", chess.BLACK: "loss", None: "draw"}[game.winner]
    assert set(stage.sources()) - {"forced"} == {"search"}
    assert {call.status for call in stage.calls("move")} == {200}
    ((record, moves),) = await records(stage)
    assert (record.result, record.level, record.played_rating) == (result, level, None)
    replayed = chess.pgn.read_game(io.StringIO(as_pgn(record, moves, "site"))).end().board()
    assert (type(replayed), replayed.epd()) == (type(game.board), game.board.epd())


async def test_the_record_names_the_evaluation_that_played(stage):
    await stage.start(challenge=EVERY_VARIANT, engine={"evaluation": "classical"})
    await stage.our_move(game := stage.game(Terms(variant="atomic"), moves="e2e3 e7e6"))
    game.resign(ANN)
    await asyncio.sleep(5)
    ((record, _),) = await records(stage)
    assert record.engine == f"Zeitnot {engine.__version__}"


async def test_a_file_without_the_key_keeps_to_the_usual_three(stage):
    await stage.start()
    offers = [stage.site.challenge(ANN, ME, Terms(variant=key)) for key in OTHERS[:3]]
    await stage.until(lambda: all(offer.decline_reason == "variant" for offer in offers))


async def test_the_chat_speaks_of_levels_and_says_what_it_cannot_do(stage):
    async def ask(text):
        await asyncio.sleep(10)
        return " ".join(await stage.say(game, text))

    await stage.start(challenge=EVERY_VARIANT, engine={"rating": 900})
    game = stage.game(Terms(1800, variant="crazyhouse"), moves="e2e4 e7e5")
    await stage.our_move(game)
    only_levels = "I imitate ratings only in standard chess and Chess960."
    assert await ask("!rating") == f"My level is 2 of 10. {only_levels}"
    assert "with my Crazyhouse network. I play weaker moves too" in await ask("!eval")
    assert await ask("!easier") == f"My level is 1 of 10. {only_levels}"
    assert await ask("!easier") == "1 is my lowest level."
    assert await ask("!harder") == f"My level is 2 of 10. {only_levels}"
    assert await ask("!rating 2100") == f"My level is 7 of 10. {only_levels}"
    assert await ask("!hint") == await ask("!review") == replies.NO_COACH
