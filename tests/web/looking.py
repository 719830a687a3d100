"""What a person sees on a page, and does to its board."""

import re

from playwright.sync_api import expect

from lab.browser import centre_of

MARKUP = "<img src=x onerror=alert(1)><b>Eve</b>"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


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
