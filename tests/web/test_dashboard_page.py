"""The pages of a real `zeitnot run`."""

import re

import chess
import pytest
from playwright.sync_api import expect

from bot.sandbox import Fault, Terms, User
from bot.web.dashboard.history import PAGE_OF_GAMES
from lab.simulation import ME
from tests.bot.external import Scripted
from tests.web.page_helpers import MARKUP, button, click_again, expect_board, expect_to_fit_a_phone
from tests.web.running_bot import past_game

ANN = User("Ann", rating=1725)
QUICK = {"level": 5}
SECRET = "correct horse battery"


def play_a_move(running_bot, game, uci):
    plies = len(game.moves)
    running_bot.do(game.move, game.players[chess.WHITE], uci)
    running_bot.until(lambda: len(game.moves) == plies + 2)


@pytest.mark.slow
def test_a_live_game_is_followed_and_its_record_opens_in_explain(running_bot, page):
    running_bot.start(engine=QUICK, challenge={"max_base": 1200})
    page.goto(running_bot.url)
    expect(page.get_by_text("No game is running")).to_be_visible()
    eve = User(MARKUP, title="<i>GM</i>")
    game = running_bot.game_against(eve, Terms(limit_s=600, rated=True))
    live = page.locator(".game")
    for uci in ("e2e3", "g1f3"):
        play_a_move(running_bot, game, uci)
        expect_board(live, game.board.board_fen())
    expect(live.locator(".thought")).to_have_text(re.compile(r"\d\.\d\d for the bot, depth \d"))
    clock = live.locator(".clock.running")
    expect(clock).not_to_have_text(clock.inner_text())

    running_bot.do(running_bot.site.challenge, ANN, ME, Terms(limit_s=1800))
    running_bot.do(running_bot.site.challenge, eve, ME, Terms(limit_s=300))
    expect(page.locator("#declines")).to_contain_text("Ann1725Too slow: max_base")
    for place in (live, page.locator("#queue")):
        expect(place).to_contain_text(f"<i>GM</i>{MARKUP}")
    expect_to_fit_a_phone(page)

    running_bot.do(game.resign, eve)
    expect(live.first.locator(".thought")).to_have_text("Won by resignation")
    expect(live.first.locator(".clock.running")).to_have_count(0)
    record = page.locator(".record", has_text=MARKUP)
    expect(record).to_contain_text("Won +6")
    expect(page.locator("#charts")).to_contain_text("Rapid 1506")
    expect(page.locator("main img")).to_have_count(0)
    record.click()
    expect_board(page, game.board.board_fen())
    expect(page.locator("#players bdi")).to_have_text([MARKUP, ME.name])


def test_results_ratings_and_the_readers_place_in_the_records(running_bot, page):
    wins = [past_game(f"w{n}", 1 + n, rating=2000, rating_change=n) for n in range(PAGE_OF_GAMES)]
    loss = past_game("loss", 24 * 20, opponent="Bob", result="loss", rating=1900, speed="bullet")
    running_bot.record([*wins, loss])
    running_bot.rig.environment["TZ"] = "<+1345>-13:45"
    running_bot.start()
    page.goto(running_bot.url)
    charts, records = page.locator("#charts"), page.locator(".record")
    expect(charts).to_contain_text(f"{PAGE_OF_GAMES} won0 drawn1 lostBy the bot's days, UTC+13:45")
    expect(charts).to_contain_text("Bullet 1900Blitz 2000")
    expect(page.locator("#summary")).to_contain_text("Bot games left today100 of 100")
    page.get_by_label("Week").check()
    expect(charts).to_contain_text("0 lost")
    expect(page.locator(".bars > div")).to_have_count(7)

    expect(records).to_have_count(PAGE_OF_GAMES)
    button(page, "Older games").click()
    bobs_game = records.filter(has_text="Bob")
    expect(bobs_game).to_be_focused()
    running_bot.do(running_bot.game_against(ANN, Terms()).abort)
    expect(records.first).to_contain_text("AbortedAnn")
    expect(records).to_have_count(PAGE_OF_GAMES + 2)
    expect(bobs_game).to_be_focused()

    search = page.get_by_label("Opponent")
    search.fill("OB")
    expect(records).to_have_count(1)
    expect(search).to_be_focused()
    bobs_game.click()
    page.wait_for_url("**/explain*")
    page.go_back()
    expect(bobs_game).to_be_focused()
    expect(records).to_have_count(1)
    expect(search).to_have_value("OB")
    expect(page.get_by_label("Week")).to_be_checked()
    assert "2. g4 Qh4#" in page.request.get(f"{running_bot.url}/games/loss.pgn").text()
    assert page.request.get(f"{running_bot.url}/games/other.pgn").status == 404


@pytest.mark.slow
def test_from_pause_to_exit_and_through_a_start_without_lichess(running_bot, page, console):
    running_bot.start(engine=QUICK, matchmaking={"allow_matchmaking": True})
    page.goto(running_bot.url)
    mode, summary = page.locator("#mode"), page.locator("#summary")
    lost = page.get_by_text("The connection to Zeitnot is lost")
    expect(summary).to_contain_text("Next challenge in")
    button(page, "Pause").click()
    expect(mode).to_have_text("Paused")
    click_again(page)
    button(page, "Drain").dblclick()
    expect(button(page, "Finish the games and exit?")).to_be_visible()
    offer = running_bot.do(running_bot.site.challenge, ANN, ME, Terms())
    running_bot.until(lambda: offer.status == "declined")
    expect(page.locator("#declines")).to_contain_text("the bot is paused")
    expect(summary).to_contain_text("No new game while paused")
    button(page, "Resume").click()
    expect(mode).to_have_text("Taking games")

    game = running_bot.game_against(ANN, Terms(rated=True))
    play_a_move(running_bot, game, "e2e4")
    button(page, "Drain").click()
    button(page, "Finish the games and exit?").click()
    expect(mode).to_have_text("Draining")
    running_bot.do(game.resign, ANN)
    assert running_bot.do(running_bot.rig.exit_status) == 0
    expect(page.get_by_text("The bot has finished and exited")).to_be_visible()
    expect(page.locator(".record")).to_contain_text(re.compile(r"Won \+\d+Ann"))
    expect(page.locator("#charts")).to_contain_text("1 won")
    for gone in (lost, summary, page.locator(".game")):
        expect(gone).to_be_hidden()

    faults = running_bot.rig.sandbox.faults
    faults.otherwise = lambda route: Fault.EMPTY_503
    running_bot.do(running_bot.rig.launch, web={"port": running_bot.port})
    expect(page.locator("#trouble")).to_contain_text(re.compile("cannot reach 127.0.0.1.*503"))
    expect(mode).to_have_text("Offline")
    for gone in (summary, page.locator(".record"), page.locator("#toast")):
        expect(gone).to_be_hidden()
    faults.otherwise = lambda route: None
    expect(mode).to_have_text("Taking games")
    expect(page.locator("a.record")).to_have_count(1)

    running_bot.rig.process.kill()
    expect(lost).to_be_visible()
    expect(mode).to_have_text("Out of reach")
    expect(summary).to_be_hidden()
    console[:] = [error for error in console if "net::ERR_CONNECTION" not in error]


@pytest.mark.slow
def test_explain_waits_while_a_game_needs_every_core(running_bot, page):
    running_bot.start(engine={**QUICK, "evaluation": "classical", "uci_options": {"Threads": 256}})
    game = running_bot.game_against(ANN, Terms())
    play_a_move(running_bot, game, "e2e4")
    page.goto(f"{running_bot.url}/explain?moves=e2e4")
    expect(page.locator("#depth")).to_contain_text("the bot's games need every core")
    expect(page.locator(".card", has_text="The bot plays by this")).to_contain_text("Rows")
    running_bot.do(game.resign, ANN)
    expect(page.locator("#lines li")).to_have_count(3)


def test_the_secret_leads_to_the_page_that_was_asked_for(running_bot, page, console):
    running_bot.start(web={"port": 0, "secret": SECRET})
    page.goto(f"{running_bot.url}/explain?moves=d2d4")
    for given in ("a wrong guess", SECRET):
        page.get_by_label("The secret").fill(given)
        button(page, "Enter").click()
    expect(page.locator("#moves button")).to_have_text(["d4"])
    assert SECRET not in running_bot.rig.output + str(page.context.cookies())
    console[:] = [error for error in console if "401 (Unauthorized)" not in error]


@pytest.mark.slow
def test_an_external_engine_its_rule_and_its_failures_are_shown(running_bot, page):
    engine = Scripted(running_bot.rig.folder).settings({"on-3": "exit", "name": MARKUP})
    rules = [{"name": MARKUP, "when": {"speed": "rapid"}, "challenge": {"modes": "casual"}}]
    running_bot.start(engine=engine, rules=rules, move_overhead=10**6)
    page.goto(running_bot.url)
    game = running_bot.game_against(ANN, Terms(limit_s=600))
    play_a_move(running_bot, game, "e2e3")
    expect(page.locator(".thought")).to_have_text("+0.25 for the bot, depth 7")
    expect(page.locator(".game")).to_contain_text(f"rule 1 ({MARKUP})")
    expect(page.get_by_text("Engine failures")).to_be_hidden()
    play_a_move(running_bot, game, "g1f3")
    expect(page.locator("#failures")).to_contain_text("exited with status 1: out of ideas")
    running_bot.do(running_bot.site.challenge, ANN, ME, Terms(limit_s=600, rated=True))
    expect(page.locator("#declines")).to_contain_text("Casual only: modes, by rule 1")
    expect_to_fit_a_phone(page)


@pytest.mark.slow
def test_a_variants_game_shows_its_pockets_or_its_checks(running_bot, page):
    running_bot.start(
        engine=QUICK, challenge={"variants": ["crazyhouse", "threeCheck"], "concurrency": 2}
    )
    page.goto(running_bot.url)
    fens = {
        "crazyhouse": "rnbqkbnr/pppp4/8/8/8/8/PPPPPPPP/RNBQKBNR[PPPP] w KQkq - 0 1",
        "threeCheck": "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 1+3 0 1",
    }
    for variant, fen in fens.items():
        game = running_bot.game_against(User(variant), Terms(600, variant=variant, fen=fen))
        play_a_move(running_bot, game, "e2e3")
    expect(page.get_by_role("img", name="4 white pawns in hand")).to_be_visible()
    expect(page.locator(".checks")).to_have_text(["Checks given 2 of 3", "Checks given 0 of 3"])
    expect(page.locator(".game").get_by_text("Explain").first).to_be_hidden()
    expect_to_fit_a_phone(page)
