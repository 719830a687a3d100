"""What a person sees on a page, and does to its board."""

import os
import re

import chess
import pytest
from playwright.sync_api import expect

from lab.benchmarking.browser import centre_of

MARKUP = "<img src=x onerror=alert(1)><b>Eve</b>"


def give_up(reason):
    """For a missing browser, which CI must have."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def losing_move(board):
    """White's king walks up the board, which no king survives for long."""
    walk = [move for move in board.legal_moves if move.from_square == board.king(chess.WHITE)]
    opening = [] if board.ply() else [chess.Move.from_uci("f2f3")]
    return max(opening or walk or board.legal_moves, key=lambda move: move.to_square)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def click_again(page):
    """The second half of a double click, on whatever has come under the mouse meanwhile."""
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def squares(page, kind):
    """Those that chessground has drawn with this class."""
    visible = page.locator(f"#board square.{kind}").filter(visible=True)
    return set(visible.evaluate_all("all => all.map(square => square.cgKey)"))


def expect_squares(page, kind, wanted):
    expect(page.locator(f"#board square.{kind}").filter(visible=True)).to_have_count(len(wanted))
    assert squares(page, kind) == set(wanted)


def expect_board(within, fen):
    expect(within.locator(".ground")).to_have_attribute("aria-label", re.compile(re.escape(fen)))


def expect_piece(page, square, piece):
    drawn = "([key, kind]) => [...document.querySelectorAll('#board cg-board piece')]"
    drawn += ".some(piece => piece.cgKey === key && piece.className === kind)"
    page.wait_for_function(drawn, arg=[square, piece])


def drag(page, uci):
    page.mouse.move(*centre_of(page, uci[:2]))
    page.mouse.down()
    page.mouse.move(*centre_of(page, uci[2:4]), steps=3)
    page.mouse.up()


def type_move(page, text):
    page.fill("#move", text)
    page.press("#move", "Enter")


def expect_to_fit_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 720})
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def paste(page, text, into=None):
    """Through the real clipboard. Without `into`, it lands wherever the focus is."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    if into:
        page.click(into)
        page.keyboard.press("End")
    page.keyboard.press("ControlOrMeta+v")


def expect_in_sight(page, size, *selectors):
    """Without scrolling, in a window of this size."""
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.evaluate("scrollTo(0, 0)")
    for selector in selectors:
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
