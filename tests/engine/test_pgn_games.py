"""Dividing a file into its games."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError
from engine.board.pgn import read_game
from engine.board.pgn_games import split_games

TAGGED = '[Event "A"]\n[White "Ann"]\n\n1. e4 { fine [%clk 0:03:00] } e5 (1... c5) 2. Nf3 1-0'
GAMES = {
    TAGGED: 3,
    '[White "Bob"]\n[Event "B"]\n1. d4 d5\n2. c4 e6 1/2-1/2': 4,
    '[Event "C"] [Result "0-1"] 1. f3 e5 2. g4 Qh4# 0-1': 4,
    "1. c4 e5 *": 2,
}


def outcomes(text):
    found = []
    for game in split_games(text):
        try:
            found.append(len(read_game(None, game.text, game.first_line).board.move_stack))
        except InputError as error:
            found.append(str(error))
    return found


@given(
    st.lists(st.sampled_from(sorted(GAMES)), min_size=1, max_size=5),
    st.sampled_from(["\n", "\n\n", "\n\n\n", " ", "\n\nGame two\n\n"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_games_are_found_however_they_are_joined(games, between, line_end):
    assert outcomes(between.join(games).replace("\n", line_end)) == [GAMES[g] for g in games]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("1. e4 { never closed", "the comment in line 7 has no closing }"),
        ("1. e4 ( 1. d4", "a variation has no closing )"),
        ("1. e4 e5 2. Ke3 *", "White's move 2: 'Ke3' is not a legal move"),
        ("", "there are no moves here"),
        ("1. e4 { " + "long " * 50_000 + "} e5 *", "longer than the limit of 200,000 characters"),
    ],
    ids=["comment", "variation", "move", "empty", "oversized"],
)
def test_a_bad_game_spoils_no_other(bad, message):
    first, second, third = outcomes(f'{TAGGED}\n[Event "Bad"]\n\n{bad}\n\n{TAGGED}')
    assert (first, third) == (3, 3)
    assert message in second


def test_a_title_above_the_first_game_is_no_game():
    assert outcomes(f"From: Ann\nMy games\n\n{TAGGED}") == [3]
    assert outcomes(" \n\n") == []
