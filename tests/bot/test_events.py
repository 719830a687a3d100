"""Lines in the form of Lichess's specification, which owe nothing to the sandbox."""

from hypothesis import given
from hypothesis import strategies as st

from bot.lichess.events import ACCOUNT_EVENTS, GAME_EVENTS, Damaged, parse_line


def test_a_challenge_is_read():
    line = b"""{"type":"challenge","challenge":{"id":"Q1w2E3r4","status":"created",
    "challenger":{"id":"bo","name":"Bo","title":"BOT","rating":1900},"destUser":null,
    "variant":{"key":"chess960","name":"Chess960"},"rated":true,"speed":"rapid",
    "timeControl":{"type":"clock","limit":600,"increment":5,"show":"10+5"},"color":"random"},
    "compat":{"bot":false,"board":true}}"""
    event = parse_line(line, ACCOUNT_EVENTS)
    offer, clock = event.challenge, event.challenge.time_control
    assert (offer.variant, offer.challenger.is_bot, event.bot_compatible) == (
        "chess960",
        True,
        False,
    )
    assert (clock.limit_s, clock.increment_s, clock.days_per_turn) == (600, 5, None)


def test_a_finish_is_read_with_as_little_as_its_id():
    full = b'{"type":"gameFinish","game":{"gameId":"a","status":{"id":30,"name":"mate"},"x":1}}'
    bare = b'{"type":"gameFinish","game":{"gameId":"a","fullId":"abcd"}}'
    statuses = [parse_line(line, ACCOUNT_EVENTS).game.status for line in (full, bare)]
    assert statuses == ["mate", "unknownFinish"]


def test_an_unlimited_game_between_the_ai_and_nobody_is_read():
    line = b"""{"type":"gameFull","id":"Q1w2E3r4","white":{"aiLevel":8},"black":{},"clock":null,
    "state":{"type":"gameState","moves":"","wtime":2147483647,"btime":2147483647,"winc":0}}"""
    game = parse_line(line, GAME_EVENTS)
    assert (game.white.label, game.black.label, game.initial_ms) == (
        "AI level 8",
        "Anonymous",
        None,
    )


def test_an_id_that_could_change_a_url_is_not_let_in():
    line = b'{"type":"gameStart","game":{"gameId":"x/../../account/upgrade"}}'
    assert parse_line(line, ACCOUNT_EVENTS) == Damaged("gameStart")


@given(st.binary())
def test_arbitrary_bytes_are_no_event(line):
    assert parse_line(line, GAME_EVENTS) is None
