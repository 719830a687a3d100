"""`zeitnot review`, and `explain --after`."""

import io
import json
import subprocess
import sys

import chess.pgn
import pytest

from bot.model.records import GameRecord, MoveRecord
from bot.store.data_dir import account_folder, data_folder, play_root
from bot.store.store import Store

SCHOLAR = """[White "Ann"]
[Black "Bob"]
[BlackElo "900"]

1. e4 { [%clk 0:03:00] } e5 { A classic } 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0
"""
FOOL = '[White "Bob"]\n[Black "Cy\x1b[2J"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n'
BAD = '[White "Bob"]\n\n1. e4 e5 2. Ke3 *\n'
REASON = "This allows mate with 4. Qxf7#. The queen on f7 is defended by the bishop on c4."


@pytest.fixture
def review(zeitnot, tmp_path):
    def run(text, *options, encoding="utf-8"):
        (tmp_path / "games.pgn").write_text(text, encoding)
        return zeitnot("review", "games.pgn", *options)

    return run


def test_the_report_says_what_decided_the_game_and_who_would_have_seen_it(review):
    ran = review(SCHOLAR, encoding="utf-16")
    assert (ran.status, ran.err) == (0, "")
    assert ran.out.startswith("Ann against Bob (900), 1-0\n")
    for words in ("3... Nf6?? is a blunder", REASON, "Better: 3... ", "Of 100 players rated 900"):
        assert words in " ".join(ran.out.split())


def test_a_bad_game_is_named_and_the_others_are_reviewed_and_summed_up(review):
    ran = review("\n".join([SCHOLAR, BAD, FOOL]))
    assert ran.status == 2
    assert ran.err.startswith("error: game 2, from line 7: White's move 2: 'Ke3' is not a legal")
    assert "Game 1: Ann" in ran.out
    assert "Game 3: Bob" in ran.out
    assert "\x1b" not in ran.out
    summary = ran.out.partition("What goes wrong most often for Bob, in 2 games")[2]
    assert "2  Allowing mate" in summary


def test_json_has_an_object_for_each_game_and_an_entry_for_each_ply():
    command = [sys.executable, "-m", "bot", "review", "-", "--json"]
    ran = subprocess.run(command, input=SCHOLAR + FOOL, capture_output=True, text=True, check=True)
    scholar, fool = map(json.loads, ran.stdout.splitlines())
    assert [len(game["moves"]) for game in (scholar, fool)] == [7, 4]
    assert (scholar["tags"]["White"], scholar["turning_point"]) == ("Ann", 6)
    good, bad = scholar["moves"][0], scholar["moves"][5]
    assert [good[key] for key in ("ply", "san", "judgement", "best", "text")] == [
        1,
        "e4",
        None,
        None,
        None,
    ]
    assert [bad[key] for key in ("san", "judgement", "text", "motifs")] == [
        "Nf6",
        "blunder",
        REASON,
        ["mate"],
    ]


def test_the_annotated_game_keeps_its_own_notes_and_can_be_reviewed_again(review):
    annotated = review(SCHOLAR, "--pgn").out
    game = chess.pgn.read_game(io.StringIO(annotated))
    first, second, *_, blunder, _ = game.mainline()
    assert (game.errors, game.headers["BlackElo"], first.clock()) == ([], "900", 180)
    assert first.eval() is not None
    assert "A classic" in second.comments
    assert blunder.nags == {chess.pgn.NAG_BLUNDER}
    assert (
        f"→ Mate in 1) Blunder. {blunder.parent.variations[1].san()} was best. {REASON}"
        in annotated
    )
    assert review(annotated, "--pgn").out == annotated


def test_only_an_earlier_judgement_is_dropped_from_a_comment(review):
    own = "Mistake, I thought Nc6 was best. Learn this."
    pgn = f"1. e4 e5 {{ {own} }} 2. Nf3 {{ Inaccuracy. Qh5 was best. My own note }} *"
    annotated = review(pgn, "--pgn").out
    assert f"{{ {own} }}" in annotated
    assert "{ My own note }" in annotated
    assert "Qh5" not in annotated


def test_a_null_move_ends_the_game_with_a_notice(review):
    assert "null move" in review("1. e4 -- 2. d4 e5 *").err


def test_unnamed_players_are_not_one_person(review):
    ran = review("\n".join(['[White "Ann"]\n\n1. e4 e5 *\n'] * 2))
    assert "most often for Ann, in 2 games" in ran.out


def test_a_game_from_a_position_is_annotated_with_that_position(review):
    fen = "3r2k1/5ppp/8/8/8/8/5PPP/4R1K1 b - - 0 30"
    game = chess.pgn.read_game(io.StringIO(review(f'[fen "{fen}"]\n\n30... Rd2 *', "--pgn").out))
    assert (game.board().fen(), game.errors, game.next().san()) == (fen, [], "Rd2")


@pytest.mark.parametrize("root", [data_folder, play_root])
def test_a_recorded_game_is_found_by_its_id_or_address(zeitnot, root):
    record = GameRecord(
        id="abcd1234",
        started_at=0,
        ended_at=9,
        account="Me",
        color="black",
        opponent="Ann",
        variant="standard",
        speed="blitz",
        rated=False,
        result="win",
        status="mate",
        plies=4,
    )
    store = Store(account_folder(root(), "http://127.0.0.1", "me"))
    moves = [MoveRecord(uci) for uci in ("f2f3", "e7e5", "g2g4", "d8h4")]
    store.games.record(record, moves, None)
    store.close()
    assert "2. g4?? is a blunder" in zeitnot("review", "http://127.0.0.1/abcd1234/black").out
    missing = zeitnot("review", "abcd9999")
    assert (missing.status, "no record of such a game" in missing.err) == (2, True)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "games.pgn has no game in it"),
        (
            '[Variant "Atomic"]\n\n1. e4 *',
            [],
            "game 1, from line 1: reviews and explanations are only for",
        ),
        (SCHOLAR, ["--pgn", "--json"], "choose --pgn or --json"),
    ],
)
def test_a_mistake_in_the_call_is_named(review, text, options, message):
    ran = review(text, *options)
    assert (ran.status, message in ran.err) == (2, True)


def test_explain_after_judges_the_move(zeitnot):
    fen = "r1bqkbnr/pppp1ppp/2n5/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR b KQkq - 3 3"
    assert zeitnot("explain", fen, "--after", "Nf6").out.startswith("3... Nf6?? is a blunder")
    assert zeitnot("explain", fen, "--after", "g6").out.startswith("3... g6 is no error")
    assert (
        json.loads(zeitnot("explain", fen, "--after", "Nf6", "--json").out)["move"]["text"]
        == REASON
    )
