"""What the Dashboard is told of the records."""

import time
from contextlib import closing, contextmanager
from datetime import datetime

import pytest

from bot.common.text import clock_text
from bot.store.archive import Archive
from bot.store.store import Store
from bot.web.dashboard import history
from bot.web.dashboard.history import PAGE_OF_GAMES
from bot.web.dashboard.live import terms_of
from tests.web.running_bot import past_game

# As POSIX rules, which need no database of zones. The last two change their clocks on 8 March
# 2026, and Havana's day then has no midnight.
ZONES = {
    "UTC": "UTC0",
    "Kiritimati": "<+14>-14",
    "Kathmandu": "<+0545>-5:45",
    "Pago Pago": "SST11",
    "Los Angeles": "PST8PDT,M3.2.0,M11.1.0",
    "Havana": "CST5CDT,M3.2.0/0,M11.1.0/1",
}


@pytest.fixture(params=ZONES.values(), ids=ZONES)
def zone(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


@contextmanager
def archive_of(folder, games):
    with closing(Store(folder)) as store:
        for game in games:
            store.games.record(game, [])
    with closing(Archive(folder)) as archive:
        yield archive


def local(text):
    return datetime.fromisoformat(text).timestamp()


def test_the_chart_has_every_game_of_its_local_days_and_no_other(tmp_path, zone):
    moments = ["2025-03-14 23:59", "2025-03-15 00:01", "2026-03-07 23:59", "2026-03-08 01:01"]
    moments += ["2026-03-13 23:59", "2026-03-14 00:01"]
    games = [past_game(moment, 0, ended_at=local(moment)) for moment in moments]
    week = {"2026-03-08": 1, "2026-03-13": 1, "2026-03-14": 1}
    with archive_of(tmp_path, games) as archive:
        for now in (local("2026-03-14 00:02"), local("2026-03-14 23:59")):
            for days, bars, wins in ((7, 7, week), (365, 13, {"2025-03": 1, "2026-03": 4})):
                periods = history.results(archive, now, days)["periods"]
                assert {
                    period["group"]: period["wins"] for period in periods if period["wins"]
                } == wins
                assert len(periods) == bars


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("AI", ["maia_1", "Maia91"]),
        (" @maia_1 ", ["maia_1"]),
        ("a_", ["maia_1"]),
        ("%", []),
        ("' OR 1 --", []),
        ("", ["maia_1", "Maia91", "Bob"]),
    ],
)
def test_games_are_found_by_any_part_of_a_name_with_no_wildcards(tmp_path, typed, found):
    names = ["maia_1", "Maia91", "Bob"]
    games = [past_game(name, hours, opponent=name) for hours, name in enumerate(names)]
    with archive_of(tmp_path, games) as archive:
        shown = history.games(archive, typed, since=None)["games"]
    assert [game["player"]["name"] for game in shown] == found


def test_older_pages_lose_no_game_of_those_that_ended_at_one_moment(tmp_path):
    games = [past_game(f"g{n}", 0, ended_at=1e9 + n // 2) for n in range(2 * PAGE_OF_GAMES + 4)]
    with archive_of(tmp_path, games) as archive:
        pages = [history.games(archive, "", since=None)]
        while pages[-1]["older"]:
            pages.append(history.games(archive, "", since=pages[-1]["older"]))
    assert [len(page["games"]) for page in pages] == [PAGE_OF_GAMES, 2 * PAGE_OF_GAMES, len(games)]
    assert {game["id"] for game in pages[-1]["games"]} == {game.id for game in games}


def test_a_rating_change_that_comes_late_is_news(tmp_path):
    with archive_of(tmp_path, [past_game("late", 2), past_game("last", 1)]) as archive:
        before = archive.revision()
        assert archive.revision() == before
        with closing(Store(tmp_path)) as store:
            store.games.add_rating_change("late", 0)
        assert archive.revision() != before


@pytest.mark.parametrize(
    ("initial_s", "in_a_terminal", "on_the_page"),
    [
        (0, "0+1", "0+1"),
        (20, "20s+1", "20s+1"),
        (30, "0.5+1", "½+1"),
        (90, "1.5+1", "1.5+1"),
        (100, "100s+1", "100s+1"),
        (630, "10.5+1", "10.5+1"),
    ],
)
def test_a_clock_is_written_exactly(initial_s, in_a_terminal, on_the_page):
    assert clock_text(initial_s, 1, None) == in_a_terminal
    assert terms_of(in_a_terminal, True, "standard") == f"{on_the_page} · Rated"
