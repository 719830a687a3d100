"""`zeitnot check`, with an external engine and for one game."""

import pytest
import yaml

from tests.bot.external import EXAMPLES, Scripted, installed, python_engine

NO_SERVER = "http://127.0.0.1:1"


@pytest.fixture
def check(zeitnot, tmp_path, logs):
    def run(*options, **settings):
        (tmp_path / "config.yml").write_text(yaml.safe_dump({"url": NO_SERVER, **settings}))
        return zeitnot("check", "--offline", *options)

    return run


def test_it_starts_the_engine_and_says_what_that_declares(check, tmp_path):
    scripted = Scripted(tmp_path)
    ran = check(engine=scripted.settings())
    assert ran.status == 0
    assert "starts and moves. It is Scripted 1 #" in ran.out
    assert "lists chess960, which is not declared by Scripted 1" in ran.err
    assert (scripted.heard("go"), scripted.living()) == (["go movetime 200"], [])


def test_an_option_that_stockfish_lacks_is_named_with_those_that_it_has(check):
    engine = {"external": True, "name": installed("stockfish"), "uci_options": {"Treads": 2}}
    ran = check(engine=engine)
    assert (ran.status, ran.out) == (2, "")
    assert "has no option Treads; it has Debug Log File, Threads, Hash," in ran.err


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def best(board):\n    pass", "mine.py has no function choose_move(board, limits)"),
        ("import absent_module", "No module named 'absent_module'"),
        ("def choose_move(board, limits):\n    return 1 / 0", 'mine.py", line 2, in choose_move'),
        ("def choose_move(board, limits):\n    pass", "must return a chess.Move, not None"),
        ("def choose_move(board, limits):\n    return 'e5'", "illegal san: 'e5'"),
    ],
)
def test_a_mistake_in_a_python_bot_is_shown(check, tmp_path, source, said):
    ran = check(engine=python_engine(tmp_path, source))
    assert (ran.status, said in ran.err) == (2, True)


def test_a_file_that_is_no_program_is_named(check, tmp_path):
    (file := tmp_path / "engine.exe").write_bytes(b"MZ\0\0")
    file.chmod(0o755)
    ran = check(engine={"external": True, "name": file.name})
    assert (ran.status, ran.err) == (
        2,
        f"error: the engine {file} cannot be started: Exec format error\n",
    )


def test_the_examples_config_is_clean(zeitnot, logs):
    ran = zeitnot("check", "--offline", "--config", EXAMPLES / "greedy.yml")
    assert (ran.status, ran.err.count("warning"), "It is greedy.py #" in ran.out) == (0, 1, True)


RULES = [
    {"when": {"opponent": "bot"}, "challenge": {"modes": ["rated"], "time_controls": ["3+2"]}},
    {"name": "people", "when": {"opponent": "human"}, "engine": {"rating": "opponent"}},
]


@pytest.mark.parametrize(
    ("words", "heading"),
    [
        (
            "Bot, 3+2, blitz, black",
            [
                "The game: casual standard at 3+2 (blitz), as black, against a bot with no rating.",
                "It gets rule 1.",
                "A challenge to it is declined: rated (modes, by rule 1).",
                "The built-in engine plays it, at full strength.",
            ],
        ),
        (
            "@Ann 1234 chess960 rapid",
            [
                "The game: casual chess960 at 10+0 (rapid), as white, against a human called ann"
                " rated 1234.",
                "It gets rule 2 (people).",
                "A challenge to it passes the filters.",
                "The built-in engine plays it, at 1234.",
            ],
        ),
    ],
)
def test_it_shows_what_applies_to_a_described_game(check, words, heading):
    out = check("--game", words, challenge={"accept_bot": True}, rules=RULES).out
    assert [line[2:] for line in out.splitlines()[:4]] == heading
    shown = yaml.safe_load(out)
    assert (shown["challenge"]["modes"] == ["rated"]) == ("Bot" in words)


@pytest.mark.parametrize(("words", "said"), [("blizt", "'blizt' is not human"), ("3+99", "99 s")])
def test_a_word_that_describes_no_game_is_refused(check, words, said):
    ran = check("--game", words)
    assert (ran.status, said in ran.err) == (2, True)
