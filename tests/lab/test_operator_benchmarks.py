from lab.records_speed import QUERIES, measure
from lab.week import Week, simulate


def test_an_hour_of_matchmaking_finds_games_and_serves_people(monkeypatch):
    monkeypatch.setattr("lab.week.PERSON_EVERY_S", 900)
    monkeypatch.setattr("lab.week.GAME_S", (30, 60))
    week = simulate(days=1 / 24, seed=1)
    assert week.misses() == []
    assert len(week.bot_games_at) >= 4
    assert week.people > 0


def test_each_target_of_the_week_can_be_missed():
    assert len(Week(days=1, bot_games_at=[0.0] * 89, throttled=1, people=1).misses()) == 4
    assert Week(days=1, bot_games_at=[900.0 * number for number in range(96)]).misses() == []


def test_the_records_benchmark_times_queries_that_find_games(monkeypatch):
    monkeypatch.setattr("lab.records_speed.QUERIES", QUERIES[:1])
    (figure,) = measure(games=30, runs=1)
    assert figure.detail == "22 lines"
