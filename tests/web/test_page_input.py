import chess
import pytest
from playwright.sync_api import expect

from bot.analysis.positions import legal_steps
from engine import parse_fen
from tests.engine.typed_moves import CASES, KNIGHTS
from tests.web.page_helpers import type_move

NAME_EACH = """async ([legal, cases]) => {
    const { stepsNamed } = await import("/static/shared/typed-move.js");
    return cases.map(([fen, text]) => stepsNamed(legal[fen], text).map(({ san }) => san).sort());
}"""
DROP = """(bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "a.pgn"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_the_pages_read_a_typed_move_as_the_engine_does_and_ask_which(page, url):
    page.goto(f"{url}/explain?fen={KNIGHTS}")
    legal = {fen: legal_steps(parse_fen(fen).board) for fen in {case[0] for case in CASES}}
    named = page.evaluate(NAME_EACH, [legal, CASES])
    assert [(*case[:2], sans) for case, sans in zip(CASES, named, strict=True)] == CASES

    expect(page.locator("#evaluation")).to_have_attribute("data-fen", KNIGHTS)
    type_move(page, "Nd2")
    expect(page.locator("#move-message")).to_have_text("That could be Nbd2 or Nfd2: say which.")
    type_move(page, "1. Nb1-d2")
    expect(page.locator("#moves button")).to_have_text(["Nbd2"])


@pytest.mark.slow
def test_a_file_of_any_size_and_encoding_is_opened_or_dropped(page, url):
    page.goto(f"{url}/explain")
    expect(page.locator("#evaluation")).to_have_attribute("data-fen", chess.STARTING_FEN)
    small = '[White "Hübner"]\n1. e4 1-0'.encode("cp1252")
    large = ('[White "Таль"]\n1. d4 1-0\n' + "[Event {é} 1. e4 *\n" * 99_999).encode()
    # The part that the page sends would end inside a character.
    large = b" " * (999_999 - large.rindex(b"\xc3", 0, 999_999)) + large
    for name, saved in (("Hübner", small), ("Таль", large)):
        page.set_input_files("#file", {"name": "a.pgn", "mimeType": "", "buffer": saved})
        expect(page.locator("#players")).to_contain_text(name)
    expect(page.locator("#pgn-message")).to_have_text("Only the first game is shown.")

    page.evaluate(DROP, list('[White "Réti"]\n1. Nf3 *'.encode("cp1252")))
    expect(page.locator("#players")).to_contain_text("Réti")
