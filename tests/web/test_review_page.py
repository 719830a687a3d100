"""The review on the Explain page, and the Play page's way to it."""

import chess
import pytest
from playwright.sync_api import expect

from lab.benchmarking.browser import click_move, zeitnot_play
from tests.web.page_helpers import button, expect_board, expect_to_fit_a_phone, type_move

SCHOLARS_MATE = "e4 e5 Bc4 Nc6 Qh5 Nf6 Qxf7"


def arrows(page):
    return page.locator("#board .cg-shapes line").evaluate_all(
        "all => all.map(a => a.getAttribute('stroke'))"
    )


def test_a_mistake_is_marked_explained_with_arrows_and_can_be_tried_again(page, url):
    page.goto(f"{url}/explain?moves={SCHOLARS_MATE}&BlackElo=900")
    comment = page.locator("#comment")
    expect(page.locator("#moves .blunder")).to_have_text("Nf6??")
    expect(page.locator("#graph b.blunder")).to_have_count(1)
    comment.get_by_role("button", name="Nf6??").click()
    expect(comment).to_contain_text("This allows mate with 4. Qxf7#.")
    expect(comment).to_contain_text("Of 100 players rated 900")
    expect(page.locator("#board .cg-shapes line")).to_have_count(2)
    assert len(set(arrows(page))) == 2

    button(page, "Try again").click()
    expect(comment).to_contain_text("Find a better move for Black")
    expect(page.locator("#depth")).to_have_text("Paused while you try")
    assert arrows(page) == []
    click_move(page, "a7a6")
    expect(comment).to_contain_text("a6?? is a blunder")
    expect(comment).not_to_contain_text("Better")
    button(page, "Try again").click()
    type_move(page, "Qe7")
    expect(comment.locator(".solved")).to_contain_text("Qe7 is ")
    expect(page.locator("#lines li")).to_have_count(3)
    button(page, "Back to the game").click()
    expect(comment).to_contain_text("Nf6?? is a blunder")
    expect_to_fit_a_phone(page)


@pytest.mark.slow
def test_play_keeps_a_game_across_a_restart_and_offers_its_review(page, console, tmp_path):
    home = {"XDG_DATA_HOME": str(tmp_path), "HOME": str(tmp_path)}
    with zeitnot_play(**home) as first:
        page.goto(first.url)
        page.get_by_role("slider", name="Minutes a side").fill("1")
        page.get_by_role("slider", name="Increment in seconds").fill("0")
        page.get_by_role("radio", name="Full strength").check()
        page.get_by_role("radio", name="Position").check()
        page.get_by_label("FEN").fill(
            "rnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR w KQkq - 0 2"
        )
        button(page, "Play").click()
        for plies, move in ((2, "a3"), (4, "Kf2")):
            expect(page.locator("#status")).to_have_text("Your turn")
            type_move(page, move)
            expect(page.locator("#moves button")).to_have_count(plies)
        fen = page.locator("#board .ground").get_attribute("aria-label").removeprefix("Board: ")
        page.goto("about:blank")

    with zeitnot_play(**home) as second:
        page.goto(second.url)
        expect_board(page, fen)
        expect(page.locator("#notice")).to_have_text("This game goes on from the last run.")
        type_move(page, next(iter(chess.Board(fen).legal_moves)).uci())
        expect(page.locator("#moves button")).to_have_count(6)
        if page.locator("#resign").is_visible():
            page.click("#resign")
            button(page, "Resign?").click()
        with page.expect_popup() as opened:
            page.get_by_role("link", name="Review").click()
        expect(opened.value.locator("#accuracy")).to_contain_text("%")
        opened.value.close()
        button(page, "!review").click()
        expect(page.locator("#chat")).to_contain_text("Your accuracy was")
        page.goto("about:blank")

    with zeitnot_play(**home) as third:
        page.goto(f"{third.url}/dashboard")
        expect(page.locator("#records li")).to_have_count(1)
        page.goto("about:blank")
