"""One game and one explanation in Firefox. Playwright drives only a Firefox of its own making."""

import shutil

import chess
import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

import engine
from tests.web.page_helpers import give_up, losing_move

TIMEOUT_S = 60
OPEN_FILE = "r2q2k1/pppp1ppp/8/8/8/8/PPPP1PPP/3QR1K1 w - - 0 1"

pytestmark = pytest.mark.slow


class Firefox(Marionette):
    def one(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(one => one.textContent)"
        return self.execute_script(script, [selector])

    def wait_for(self, condition):
        Wait(self, timeout=TIMEOUT_S, interval=0.02).until(lambda _: condition())

    def drag(self, move):
        board, mouse = self.one("#board cg-board"), self.actions.sequence("pointer", "mouse")
        size = board.rect["width"] / 8

        def point_at(square):
            x, y = chess.square_file(square) - 3.5, 3.5 - chess.square_rank(square)
            return mouse.pointer_move(round(x * size), round(y * size), duration=20, origin=board)

        point_at(move.from_square).pointer_down()
        point_at(move.to_square).pointer_up().perform()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        give_up("Firefox is not on the PATH")
    # Marionette deletes its log file before it starts, so this must not be the null device.
    log = tmp_path_factory.mktemp("firefox") / "gecko.log"
    browser = Firefox(bin=path, port=0, headless=True, gecko_log=str(log))
    try:
        browser.start_session()
        browser.set_window_rect(width=1280, height=1000)
        yield browser
    finally:
        browser.cleanup()


def test_a_game_is_played_to_mate(firefox, url):
    firefox.navigate(url)
    firefox.wait_for(firefox.one("#setup").is_displayed)
    firefox.one("[name=rating]").send_keys(Keys.END)
    # The rated opponent pauses less on a short clock, which this makes 1+0.
    firefox.one("[name=minutes]").send_keys(Keys.HOME, Keys.ARROW_RIGHT)
    firefox.one("[name=increment]").send_keys(Keys.HOME)
    firefox.one("#start").click()
    board = chess.Board()
    while not board.is_game_over():
        firefox.wait_for(lambda: firefox.texts("#status") == ["Your turn"])
        board.push(losing_move(board))
        firefox.drag(board.peek())
        firefox.wait_for(lambda: len(firefox.texts("#moves button")) > board.ply())
        board.push_san(firefox.texts("#moves button")[-1])
    firefox.wait_for(lambda: firefox.texts("#status b") == ["0-1"])
    assert board.is_checkmate()


def test_a_position_is_explained(firefox, url):
    firefox.navigate(f"{url}/explain")
    firefox.wait_for(lambda: firefox.texts(".total .score") == ["0.00"])
    firefox.one("#fen").clear()
    firefox.one("#fen").send_keys(OPEN_FILE, Keys.ENTER)
    names = [row.name for row in engine.explain(OPEN_FILE, search=False).terms]
    firefox.wait_for(lambda: firefox.texts("button.row .name") == names)
    firefox.wait_for(lambda: len(firefox.texts("#lines li")) == 3)
    assert "search" in firefox.one("#verdict").text

    firefox.one("button.row").click()
    assert firefox.one(".description").is_displayed()
    assert firefox.one("#board square.lit").is_displayed()
