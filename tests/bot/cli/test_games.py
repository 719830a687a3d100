"""`zeitnot games`, and the archive behind it."""

import csv
import io
import json
import shutil
import time
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import chess.pgn
import pytest

from bot.model.records import Assessment, GameRecord, MoveRecord
from bot.store.archive import Archive, Selection
from bot.store.data_dir import data_folder
from bot.store.store import Store

MARCH = datetime(2026, 3, 1, 12).timestamp()
FIRST = GameRecord(
    id="game0001",
    started_at=MARCH,
    ended_at=MARCH,
    account="Zeitnot",
    color="black",
    rating=2000,
    rating_change=5,
    opponent="Ann",
    variant="standard",
    speed="blitz",
    rated=True,
    initial_s=180,
    increment_s=2,
    result="win",
    status="mate",
    plies=4,
)
GAMES = [
    FIRST,
    replace(
        FIRST, id="game0002", ended_at=MARCH + 60, rating=2005, rating_change=-9, result="loss"
    ),
    replace(FIRST, id="game0003", ended_at=MARCH + 86_400, opponent_title="BOT", speed="bullet"),
    replace(
        FIRST,
        id="game0004",
        ended_at=time.time() + 10**8,
        opponent="=x'; --\x1b",
        rated=False,
        rating_change=None,
        result="draw",
    ),
]
MOVES = [
    MoveRecord("f2f3"),
    MoveRecord("e7e5", 180_000, "search", 900, Assessment(score_cp=80, depth=20)),
    MoveRecord("g2g4", 3_723_000),
    MoveRecord("d8h4", 179_000, "search", 5, Assessment(mate_in=1, depth=2)),
]


@pytest.fixture
def folder(zeitnot):
    (folder := data_folder() / "example.test" / "zeitnot").mkdir(parents=True)
    with closing(Store(folder)) as store:
        for game in GAMES:
            store.games.record(game, MOVES)
    return folder


@pytest.mark.parametrize(
    ("options", "listed"),
    [
        ([], "1234"),
        (["--last", "2"], "34"),
        (["https://example.test/game0002#7"], "2"),
        (["--opponent", "ANN", "--result", "Win"], "13"),
        (["--opponent", "=x'; --\x1b"], "4"),
        (["--speed", "bullet", "--bots"], "3"),
        (["--people", "--rated"], "12"),
        (["--since", "2026-03-02"], "34"),
        (["--before", "2026-03-01 12:00:30"], "1"),
        (["--since", "0h", "--casual"], "4"),
        (["--color", "white"], ""),
    ],
)
def test_each_filter_selects_its_games(zeitnot, folder, options, listed):
    ran = zeitnot("games", *options)
    assert "".join(word[-1] for word in ran.out.split() if word.startswith("game0")) == listed
    assert "\x1b" not in ran.out


def test_the_sum_covers_every_game_that_matches_and_not_only_those_listed(zeitnot, folder):
    last_line = zeitnot("games", "--last", 1).out.splitlines()[-1]
    assert last_line == "4 games: 2 won, 1 drawn, 1 lost; score 62.5%, rating +1"
    rows = [line.split() for line in zeitnot("games", "--by", "speed").out.splitlines()]
    assert [" ".join(row) for row in rows[1:]] == [
        "bullet 1 1 0 0 100.0% +5",
        "blitz 3 1 1 1 50.0% -4",
    ]


def test_each_export_reads_back(zeitnot, folder):
    pgn = chess.pgn.read_game(io.StringIO(zeitnot("games", "--format", "pgn").out))
    assert (pgn.headers["Site"], pgn.headers["Result"]) == ("https://example.test/game0001", "0-1")
    comments = [" ".join(node.comments) for node in pgn.mainline()]
    assert comments == ["", "[%eval -0.80,20] [%clk 0:03:00]", "[%clk 1:02:03]", "[%clk 0:02:59]"]
    rows = list(csv.DictReader(io.StringIO(zeitnot("games", "--format", "csv").out)))
    assert (rows[1]["rating_change"], rows[3]["opponent"]) == ("-9", "'=x'; --?")
    games = list(map(json.loads, zeitnot("games", "--format", "json").out.splitlines()))
    assert (len(games), games[0]["moves"][1]["think_ms"]) == (4, 900)


@pytest.mark.parametrize("form", ["table", "pgn", "csv", "json"])
def test_no_control_character_of_a_name_reaches_the_terminal(zeitnot, folder, form):
    with closing(Store(folder)) as store:
        store.games.record(replace(FIRST, id="game0005", opponent="Ev\x1b]0;\a\x9b\u202eil"), MOVES)
    shown = zeitnot("games", "--format", form).out
    shown += zeitnot("games", "--format", form, "--by", "opponent").out
    assert ("Ev" in shown, shown.replace("\n", "").isprintable()) == (True, True)


def test_the_rating_over_time_is_the_last_of_each_step(folder):
    with closing(Archive(folder)) as archive:
        assert archive.ratings(Selection(), step_s=3600) == [
            ("blitz", MARCH + 60, 1996),
            ("bullet", MARCH + 86_400, 2005),
        ]


def test_an_ambiguous_date_is_refused_with_the_form_to_use(zeitnot, folder):
    ran = zeitnot("games", "--since", "01/02/2026")
    assert (ran.status, "2026-03-01" in ran.err) == (2, True)


def test_a_damaged_file_is_named_and_left_alone(zeitnot, folder):
    (folder / "state.sqlite").write_text("not a database" * 100)
    ran = zeitnot("games")
    assert (ran.status, "state.sqlite" in ran.err) == (1, True)
    assert (folder / "state.sqlite").read_text() == "not a database" * 100


def test_a_name_in_another_encoding_matches_nothing(zeitnot, folder):
    ran = zeitnot("games", "--opponent", "Ren\udce9")
    assert (ran.status, ran.out) == (0, "No game matches.\n")


def test_sums_by_level_and_by_engine(zeitnot, folder):
    with closing(Store(folder)) as store:
        for number, (level, engine) in enumerate(
            [(10, "Mine #1"), (9, "Mine #2"), (10, "Mine #1")]
        ):
            store.games.record(replace(FIRST, id=f"more{number}", level=level, engine=engine), [])

    def sums(by):
        lines = zeitnot("games", "--by", by, "--format", "json").out.splitlines()
        return [(row["group"], row["games"]) for row in map(json.loads, lines)]

    assert sums("level") == [("unknown", 4), ("9", 1), ("10", 2)]
    assert sums("engine") == [("Mine #2", 1), ("Mine #1", 2), ("Zeitnot", 4)]


def test_sums_by_engine_work_on_a_file_that_no_newer_bot_has_opened(zeitnot):
    (folder := data_folder() / "example.test" / "zeitnot").mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "data" / "state-2.sqlite", folder / "state.sqlite")
    assert zeitnot("games", "--by", "engine").out.splitlines()[1].startswith("Zeitnot ")
