"""No control acts twice, but for those that step. The Dashboard's are among its own tests."""

import pytest
from playwright.sync_api import expect

from tests.web.page_helpers import button, click_again, type_move


@pytest.mark.slow
def test_a_double_click_a_double_tap_and_a_held_key_act_once(page, url):
    page.goto(f"{url}/play")
    page.get_by_role("slider", name="Minutes a side").fill("1")
    button(page, "Play").dblclick()
    moves, status = page.locator("#moves button"), page.locator("#status")
    for plies, move in enumerate(("Nf3", "Nc3", "a3")):
        expect(moves).to_have_count(2 * plies)
        expect(status).to_have_text("Your turn")
        type_move(page, move)
    expect(moves).to_have_count(6)

    button(page, "Takeback").click()
    expect(moves).to_have_count(4)
    click_again(page)
    button(page, "Flip the board").dblclick()
    expect(page.locator("#board .orientation-black")).to_be_visible()
    button(page, "Back").click(click_count=3)
    expect(moves.first).to_have_attribute("aria-current", "true")
    button(page, "Forward").dblclick()
    expect(moves.nth(2)).to_have_attribute("aria-current", "true")

    # Both taps are a first click, as Safari reports them, and are given 100 ms apart.
    page.locator("#flip").evaluate("""flip => {
        for (const at of [0, 100]) {
            const press = new PointerEvent("pointerdown", {pointerType: "touch", bubbles: true});
            flip.dispatchEvent(Object.defineProperty(press, "timeStamp", {value: at}));
            flip.dispatchEvent(new MouseEvent("click", {detail: 1, bubbles: true}));
        }
    }""")
    expect(page.locator("#board .orientation-white")).to_be_visible()
    for _ in range(2):
        page.locator("#flip").focus()
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(page.locator("#board .orientation-black")).to_be_visible()

    button(page, "Resign").dblclick()
    button(page, "Resign?").click()
    expect(status).to_contain_text("resigned")
    assert page.locator("#chat").inner_text().count("Takeback accepted") == 1
    expect(moves).to_have_count(4)
