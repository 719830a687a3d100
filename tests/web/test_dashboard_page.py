"""The pages of a real `zeitnot run`."""

import re

import chess
from playwright.sync_api import expect

from bot.sandbox import Terms, User
from bot.web.dashboard.history import PAGE_OF_GAMES
from lab.simulation import ME
from tests.web.backstage import past_game
from tests.web.looking import MARKUP, button, expect_board, expect_to_fit_a_phone

ANN = User("Ann", rating=1725)
QUICK = {"level": 5}
SECRET = "correct horse battery"


def play_a_move(backstage, game, uci):
    plies = len(game.moves)
    backstage.do(game.move, game.players[chess.WHITE], uci)
    backstage.until(lambda: len(game.moves) == plies + 2)


def test_a_live_game_is_followed_and_its_record_opens_in_explain(backstage, page):
    backstage.start(engine=QUICK, challenge={"max_base": 1200})
    page.goto(backstage.url)
    expect(page.get_by_text("No game is running")).to_be_visible()
    eve = User(MARKUP, title="<i>GM</i>")
    game = backstage.game_against(eve, Terms(limit_s=600, rated=True))
    live = page.locator(".game")
    for uci in ("e2e3", "g1f3"):
        play_a_move(backstage, game, uci)
        expect_board(live, game.board.board_fen())
    expect(live.locator(".thought")).to_have_text(re.compile(r"\d\.\d\d for the bot, depth \d"))
    clock = live.locator(".clock.running")
    expect(clock).not_to_have_text(clock.inner_text())

    backstage.do(backstage.site.challenge, ANN, ME, Terms(limit_s=1800))
    backstage.do(backstage.site.challenge, eve, ME, Terms(limit_s=300))
    expect(page.locator("#declines")).to_contain_text("Ann1725Too slow: max_base")
    for place in (live, page.locator("#queue")):
        expect(place).to_contain_text(f"<i>GM</i>{MARKUP}")
    expect_to_fit_a_phone(page)

    backstage.do(game.resign, eve)
    record = page.locator(".record", has_text=MARKUP)
    expect(record).to_contain_text("Won +6")
    expect(page.locator("#charts")).to_contain_text("Rapid 1506")
    expect(page.locator("main img")).to_have_count(0)
    record.click()
    expect_board(page, game.board.board_fen())
    expect(page.locator("#players bdi")).to_have_text([MARKUP, ME.name])


def test_results_ratings_and_older_games(backstage, page):
    wins = [past_game(f"w{n}", 1 + n, rating=2000, rating_change=n) for n in range(PAGE_OF_GAMES)]
    loss = past_game("loss", 24 * 20, opponent="Bob", result="loss", rating=1900, speed="bullet")
    backstage.record([*wins, loss])
    backstage.start()
    page.goto(backstage.url)
    charts, records = page.locator("#charts"), page.locator(".record")
    expect(charts).to_contain_text(f"{PAGE_OF_GAMES} won0 drawn1 lost")
    expect(charts).to_contain_text("Bullet 1900Blitz 2000")
    expect(page.locator("#vitals")).to_contain_text("Bot games left today100 of 100")
    page.get_by_label("Week").check()
    expect(charts).to_contain_text("0 lost")
    expect(page.locator(".bars > div")).to_have_count(7)

    expect(records).to_have_count(PAGE_OF_GAMES)
    button(page, "Older games").click()
    expect(records.last).to_contain_text("Bob")
    page.get_by_label("Opponent").fill("bob")
    expect(records).to_have_count(1)
    assert "2. g4 Qh4#" in page.request.get(f"{backstage.url}/games/loss.pgn").text()
    assert page.request.get(f"{backstage.url}/games/other.pgn").status == 404


def test_pause_resume_drain_and_the_lost_connection(backstage, page, console):
    backstage.start(engine=QUICK)
    page.goto(backstage.url)
    mode = page.locator("#mode")
    button(page, "Pause").click()
    expect(mode).to_have_text("Paused")
    offer = backstage.do(backstage.site.challenge, ANN, ME, Terms())
    backstage.until(lambda: offer.status == "declined")
    button(page, "Resume").click()
    expect(mode).to_have_text("Taking games")
    game = backstage.game_against(ANN, Terms())
    button(page, "Drain").click()
    button(page, "Finish the games and exit?").click()
    expect(mode).to_contain_text("Draining")
    backstage.do(game.abort)
    assert backstage.do(backstage.rig.exit_status) == 0

    expect(page.get_by_text("The connection to Zeitnot is lost")).to_be_visible()
    backstage.start(web={"port": backstage.port})
    expect(mode).to_have_text("Taking games")
    expect(page.get_by_text("The connection to Zeitnot is lost")).to_be_hidden()
    console[:] = [error for error in console if "net::ERR_CONNECTION" not in error]


def test_explain_waits_while_a_game_needs_every_core(backstage, page):
    backstage.start(engine={**QUICK, "evaluation": "classical", "uci_options": {"Threads": 256}})
    game = backstage.game_against(ANN, Terms())
    play_a_move(backstage, game, "e2e4")
    page.goto(f"{backstage.url}/explain?moves=e2e4")
    expect(page.locator("#depth")).to_contain_text("the bot's games need every core")
    expect(page.locator(".verdict", has_text="The bot plays by this")).to_contain_text("Rows")
    backstage.do(game.resign, ANN)
    expect(page.locator("#lines li")).to_have_count(3)


def test_the_secret_leads_to_the_page_that_was_asked_for(backstage, page, console):
    backstage.start(web={"port": 0, "secret": SECRET})
    page.goto(f"{backstage.url}/explain?moves=d2d4")
    for given in ("a wrong guess", SECRET):
        page.get_by_label("The secret").fill(given)
        button(page, "Enter").click()
    expect(page.locator("#moves button")).to_have_text(["d4"])
    assert SECRET not in backstage.rig.output + str(page.context.cookies())
    console[:] = [error for error in console if "401 (Unauthorized)" not in error]
