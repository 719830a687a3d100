import json
import re

import chess
import pytest
from playwright.sync_api import expect

import engine
from bot.analysis.worker import Worker
from bot.config.engine import EngineSettings
from bot.web.pages import STATIC
from engine.board.pgn_tokens import MAX_CHARACTERS
from lab.benchmarking.browser import centre_of, click_move
from lab.pages_speed import time_the_rows
from tests.web.page_helpers import (
    MARKUP,
    button,
    drag,
    expect_board,
    expect_in_sight,
    expect_piece,
    expect_squares,
    expect_to_fit_a_phone,
    paste,
    type_move,
)

EXAMPLES = json.loads((STATIC / "explain" / "examples.json").read_text())
OPEN_FILE = "r2q2k1/pppp1ppp/8/8/8/8/PPPP1PPP/3QR1K1 w - - 0 1"
QUEEN_AGAINST_PAWN = "8/8/8/1K6/8/8/Q4p2/6k1 w - - 0 1"
SCHOLARS_MATE = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0"
# The smallest gap between two numbers of a row, or between a line's score and its first move.
NARROWEST_GAP = """() => {
  const ink = (cell) => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    return range.getBoundingClientRect();
  };
  const cells = [...document.querySelectorAll(".bar ~ span, .lines b")];
  const pairs = cells.filter((cell) => cell.textContent && cell.nextSibling?.textContent);
  const gap = (cell) => ink(cell.nextSibling).left - ink(cell).right;
  const spills = (row) => row.scrollWidth > row.clientWidth;
  return [...document.querySelectorAll(".row")].some(spills) ? -1 : Math.min(...pairs.map(gap));
}"""


def after(moves, fen=chess.STARTING_FEN):
    board = chess.Board(fen)
    for san in moves.split():
        board.push_san(san)
    return board.fen()


def pawns(centipawns):
    return f"{centipawns / 100:+.2f}".replace("-", "\u2212") if centipawns else "0.00"


def expect_rows_of(page, fen):
    expect(page.locator("#evaluation")).to_have_attribute("data-fen", fen)


@pytest.fixture
def open_page(page, url):
    def go(fen=chess.STARTING_FEN):
        page.goto(f"{url}/explain?fen={fen}")
        expect_rows_of(page, fen)

    return go


class SlowAnswers:
    """Keeps what the server says from the page, between `hold` and `release`."""

    def __init__(self, page):
        self._held, self._is_holding = [], False
        page.route_web_socket("**/socket", lambda socket: self._relay(socket))

    def hold(self):
        self._is_holding = True

    def release(self):
        while self._held:
            socket, said = self._held.pop(0)
            socket.send(said)
        self._is_holding = False

    def _relay(self, socket):
        def hear(said):
            if self._is_holding:
                self._held.append((socket, said))
            else:
                socket.send(said)

        socket.connect_to_server().on_message(hear)


def load(page, pgn):
    page.fill("#pgn", pgn)
    button(page, "Load the game").click()


def test_the_rows_are_the_engines_and_one_lights_its_squares(page, open_page):
    open_page(OPEN_FILE)
    explanation = engine.explain(OPEN_FILE, search=False)
    rows = page.locator("button.row")
    expect(rows.locator(".name")).to_have_text([row.name for row in explanation.terms])
    expect(rows.locator(".score")).to_have_text([pawns(row.score) for row in explanation.terms])
    expect(page.locator(".total .score")).to_have_text(pawns(explanation.total))

    (row,) = [row for row in explanation.terms if row.id == "rook_open_file"]
    rows.filter(has_text=row.name).click()
    expect(page.locator(".description")).to_contain_text(row.description)
    expect_squares(page, "lit", ["e1"])
    page.keyboard.press("Enter")
    expect_squares(page, "lit", [])


def test_only_a_solved_ending_is_called_known(page, open_page):
    open_page("8/8/3k4/8/8/8/Q7/K7 w - - 0 1")
    page.get_by_label("Search", exact=True).uncheck()
    expect(page.locator("#verdict")).to_contain_text("By what is known of this ending")
    paste(page, QUEEN_AGAINST_PAWN)
    expect_rows_of(page, QUEEN_AGAINST_PAWN)
    expect(page.locator("#verdict")).to_contain_text("By the rows alone")
    expect(page.locator(".card", has_text="The bot plays by this")).to_contain_text("Rows")
    expect(page.locator("#comparison")).to_contain_text("does not ask the network")


def test_the_verdict_is_that_of_the_bots_tablebases(outside_data):
    tables = {
        "lichess_bot_tbs": {"syzygy": {"enabled": True, "paths": [str(outside_data("syzygy"))]}}
    }
    helper = Worker(EngineSettings.model_validate(tables))
    rows = helper.rows(QUEEN_AGAINST_PAWN, "")["explanation"]
    assert (rows["tables"], rows["verdict"]) == ("the position is a draw", "White is winning")


def test_the_network_stands_beside_the_rows(page, open_page):
    open_page(OPEN_FILE)
    network = engine.explain(OPEN_FILE, search=False).network
    played_by = page.locator(".card", has_text="The bot plays by this")
    expect(played_by).to_contain_text("Network")
    expect(played_by).to_contain_text(pawns(network.score))
    gap = f"{abs(network.gap) / 100:.2f} more than the rows" if network.gap else "agrees with"
    expect(page.locator("#comparison")).to_contain_text(gap)

    page.get_by_label("Each piece").check()
    expect(page.locator("#breakdown .note")).to_contain_text("That misleads when")
    (rook,) = [pawns(entry.worth).lstrip("+") for entry in network.pieces if entry.square == "e1"]
    expect(page.locator(".piece-row", has_text="Rook e1")).to_contain_text(rook)
    labels = page.locator(".labels .cell")
    expect(labels).to_have_count(len(network.pieces))
    box = labels.nth([entry.square for entry in network.pieces].index("e1")).bounding_box()
    middle = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert middle == pytest.approx(centre_of(page, "e1"), abs=1)


def test_moves_for_both_sides_are_kept_in_the_address(page, open_page):
    open_page()
    drag(page, "e2e4")
    expect_rows_of(page, after("e4"))
    click_move(page, "c7c5")
    type_move(page, "nf3")
    expect_rows_of(page, after("e4 c5 Nf3"))
    now, before = (engine.explain(after(line), search=False) for line in ("e4 c5 Nf3", "e4 c5"))
    page.get_by_label("Last move", exact=True).and_(page.locator("input")).check()
    changes = [pawns(row.score) for row in now.changes_since(before)]
    expect(page.locator("button.row .score")).to_have_text(changes)

    button(page, "Back").click()
    page.keyboard.press("f")
    expect(page).to_have_url(re.compile(r"\?moves=e2e4\+c7c5\+g1f3&color=black#2$"))
    page.reload()
    expect_rows_of(page, after("e4 c5"))
    expect(page.locator("#board .orientation-black")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect_rows_of(page, after("e4 c5 Nf3"))
    type_move(page, "Ke2")
    expect(page.locator("#move-message")).to_have_text("That is not a legal move.")


@pytest.mark.own_tab
def test_the_rows_of_a_lifted_piece_need_no_further_answer(page, open_page):
    heard, is_cut = [], False

    def relay(socket):
        server = socket.connect_to_server()
        server.on_message(lambda said: is_cut or heard.append(said) or socket.send(said))

    page.route_web_socket("**/socket", relay)
    open_page()
    page.mouse.click(*centre_of(page, "g1"))
    while not any('"answer": {"g1' in said for said in heard):
        page.wait_for_timeout(20)
    is_cut = True
    page.mouse.click(*centre_of(page, "f3"))
    expect_rows_of(page, after("Nf3"))
    expect(page.locator(".total .score")).to_have_text(pawns(engine.explain(after("Nf3")).total))


@pytest.mark.own_tab
@pytest.mark.parametrize(("reply", "line"), [("c7c5", "e4 c5 Nf3"), ("c7c4", "e4")])
def test_a_move_made_before_the_legal_ones_are_known_waits_for_them(page, open_page, reply, line):
    answers = SlowAnswers(page)
    open_page()
    answers.hold()
    click_move(page, "e2e4")
    expect_piece(page, "e4", "white pawn")
    click_move(page, reply)
    type_move(page, "Nf3")
    answers.release()
    expect_rows_of(page, after(line))
    expect_piece(page, "c5" if "c5" in line else "c7", "black pawn")


def test_a_promotion_can_be_called_off_or_chosen_by_keyboard(page, open_page):
    fen = "7k/1P6/8/8/8/8/8/K7 w - - 0 1"
    open_page(fen)
    click_move(page, "b7b8")
    expect(button(page, "Queen")).to_be_focused()
    page.keyboard.press("Escape")
    expect_piece(page, "b7", "white pawn")
    click_move(page, "b7b8")
    expect(button(page, "Queen")).to_be_focused()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect_rows_of(page, after("b8=R+", fen))


def test_the_search_shows_lines_and_says_what_the_rows_miss(page, open_page):
    open_page()
    button(page, "Tactics").click()
    expect(page.locator("#lines li").first).to_contain_text(re.compile(r"#2.*Qg8\+.*Nf7#"))
    expect(page.locator(".warning")).to_contain_text("the rows cannot: White mates in 2")
    expect(page.locator(".cg-shapes line")).to_have_count(3)
    page.locator("#lines li").first.get_by_text("Nf7#").click()
    expect(page.locator(".warning")).to_contain_text("This is checkmate")

    page.keyboard.press("Home")
    page.get_by_label("Search", exact=True).uncheck()
    expect(page.locator("#depth")).to_have_text("The search is off")
    expect(page.locator(".cg-shapes line")).to_have_count(0)


def test_a_game_has_a_graph_and_keeps_its_line_beside_a_variation(page, open_page):
    open_page()
    load(page, f'[White "{MARKUP}"]\n[Black "Bob"]\n\n{SCHOLARS_MATE}')
    expect(page.locator("#players bdi")).to_have_text([MARKUP, "Bob"])
    expect(page.locator("main img")).to_have_count(0)
    graph = page.locator("#graph[aria-busy=false]")
    graph.click(position={"x": graph.bounding_box()["width"] * 6 / 7, "y": 20})
    expect_rows_of(page, after("e4 e5 Bc4 Nc6 Qh5 Nf6"))
    expect(graph).to_contain_text("#1")

    type_move(page, "Qf3")
    expect(page.locator(".variations")).to_contain_text("Qf3")
    page.locator("#moves").get_by_text("Qxf7#").click()
    expect_board(page, after("e4 e5 Bc4 Nc6 Qh5 Nf6 Qxf7#"))
    expect_to_fit_a_phone(page)


def test_bad_input_gets_a_message_beside_its_field_and_loses_nothing(page, url, open_page):
    open_page(OPEN_FILE)
    page.fill("#fen", "8/8/8/8/8/8/8/K7 w")
    page.press("#fen", "Enter")
    expect(page.locator("#fen-message")).to_have_text("Impossible position: Black has no king.")
    load(page, "1. e4 e5 2. Ke3")
    expect(page.locator("#pgn-message")).to_contain_text("White's move 2: 'Ke3' is not a legal")
    expect(page.locator("#pgn")).to_have_value("1. e4 e5 2. Ke3")
    page.set_input_files("#file", {"name": "a.pgn", "mimeType": "", "buffer": b" " * 10**6})
    expect(page.locator("#pgn-message")).to_contain_text(f"limit of {MAX_CHARACTERS:,} characters")
    expect_board(page, OPEN_FILE)

    saved = SCHOLARS_MATE.encode("utf-16")
    page.set_input_files("#file", {"name": "a.pgn", "mimeType": "", "buffer": saved})
    expect(page.locator("#moves button")).to_have_count(7)
    page.goto(f"{url}/explain?fen=nonsense")
    expect(page.locator("#fen-message")).to_contain_text("Malformed FEN")
    expect(page.locator("#fen")).to_have_value("nonsense")


def test_an_example_opens_its_row(page, open_page):
    open_page()
    button(page, "Pawns").click()
    expect(page.locator("#lesson")).to_contain_text("No pawn can guard d4")
    expect_squares(page, "lit", ["d4"])


def test_a_paste_replaces_the_last_one_and_leaves_the_arrow_keys_to_the_game(page, open_page):
    open_page()
    paste(page, SCHOLARS_MATE, into="#pgn")
    expect(page.locator("#moves button")).to_have_count(7)
    paste(page, "1. d4 d5 2. c4 e6", into="#pgn")
    expect_board(page, after("d4 d5 c4 e6"))
    page.keyboard.press("ArrowLeft")
    expect_board(page, after("d4 d5 c4"))
    page.get_by_label("Each piece").check()
    page.keyboard.press("ArrowLeft")
    expect_board(page, after("d4 d5"))
    expect(page.get_by_label("Each piece")).to_be_checked()
    for place in ("#file", "#move"):
        page.focus(place)
        page.keyboard.press("ArrowLeft")
    expect_board(page, chess.STARTING_FEN)

    paste(page, "nonsense", into="#fen")
    expect(page.locator("#fen-message")).to_contain_text("Malformed FEN")
    paste(page, OPEN_FILE)
    expect_board(page, OPEN_FILE)
    paste(page, after("a4"))
    expect_board(page, after("a4"))
    expect(page.locator("#pgn")).to_have_value("")


def test_a_reload_and_back_keep_the_players_the_variations_and_an_example(page, url):
    def expect_the_study():
        expect_board(page, after("e4 c5 c3"))
        expect(page.locator("#players bdi")).to_have_text(["Ann", "Bob"])
        expect(page.locator("#moves > button")).to_have_text(["e4", "e5", "Nf3"])
        expect(page.locator(".variations button")).to_have_text(re_of_each("c5 Nf3 c3 d5 e6"))
        expect(page.locator("#lesson")).to_be_hidden()

    def re_of_each(moves):
        return [re.compile(f"{san}$") for san in moves.split()]

    game = f"{url}/explain?moves=e2e4+e7e5+g1f3&White=Ann&Black=Bob"
    page.goto(f"{game}&variation=1+c7c5+g1f3&variation=1+e7e6&line=1#2")
    expect_rows_of(page, after("e4 c5"))
    for count, move in enumerate(("c3", "d5"), 7):
        type_move(page, move)
        expect(page.locator("#moves button")).to_have_count(count)
    page.keyboard.press("ArrowLeft")
    variations = "variation=1+c7c5+g1f3&variation=2+c2c3+d7d5&variation=1+e7e6"
    expect(page).to_have_url(f"{game}&{variations}&line=2#3")
    page.reload()
    expect_the_study()

    example = EXAMPLES[2]
    button(page, example["title"]).click()
    expect(page).to_have_url(re.compile(f"&example={example['title'].lower()}$"))
    page.reload()
    expect(page.locator("#lesson")).to_contain_text(example["lesson"])
    expect(page.locator(".description")).to_be_visible()
    page.go_back()
    expect_the_study()

    page.goto(f"{game}&variation=1+e2e4&line=1&example=pawns")
    expect(page.locator("#pgn-message")).to_contain_text("a variation that cannot be played")
    expect_board(page, after("e4 e5 Nf3"))
    expect(page.locator("#lesson")).to_be_hidden()


@pytest.mark.own_tab
def test_the_last_positions_rows_are_shown_as_stale_until_the_new_ones_come(page, open_page):
    answers = SlowAnswers(page)
    fen = "4k3/8/8/8/8/8/8/R3K3 w - - 98 80"
    open_page(fen)
    expect(page.locator("#draw-notice")).to_contain_text("49 moves have passed")
    page.get_by_label("Each piece").check()
    expect(page.locator(".labels .cell")).to_have_count(1)
    answers.hold()
    click_move(page, "a1a2")
    expect(page.get_by_text("for the previous position")).to_be_visible()
    expect(page.locator("#breakdown")).not_to_have_css("opacity", "1")
    expect(page.locator(".labels .cell")).to_have_count(0)
    answers.release()
    expect_rows_of(page, after("Ra2", fen))
    expect(page.get_by_text("for the previous position")).to_be_hidden()
    expect(page.locator("#breakdown")).to_have_css("opacity", "1")


def test_long_numbers_stay_apart_and_a_phone_keeps_the_graph_under_the_finger(page, url):
    fen, moves = "rnb1kbnr/pppppppp/8/8/8/8/PPQQPPPP/RNBQKBNR w KQkq - 0 1", "e4 a5 Qxa5 Nf6"
    page.goto(f"{url}/explain?fen={fen}&moves={moves}")
    expect_rows_of(page, after(moves, fen))
    expect(page.locator(".total .score")).to_have_text(re.compile(r"\+\d\d\.\d\d"))
    expect(page.locator("#lines li")).to_have_count(3)
    assert page.evaluate(NARROWEST_GAP) >= 3
    expect_in_sight(page, (667, 300), "#board", "#back", "#verdict")
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate(NARROWEST_GAP) >= 3

    graph = page.locator("#graph")
    graph.hover()
    box = graph.bounding_box()
    page.mouse.down()
    page.mouse.move(0, box["y"] + 50)
    expect_rows_of(page, fen)
    page.mouse.up()
    assert graph.bounding_box() == box


def test_the_examples_teach_every_group():
    groups = set()
    for example in EXAMPLES:
        (row,) = [r for r in engine.explain(example["fen"]).terms if r.id == example["row"]]
        assert row.squares
        groups |= {row.group} & {example["title"].lower()}
    assert groups == {"material", "pieces", "pawns", "king", "threats", "space", "endgame"}


def test_the_theme_follows_the_system_until_one_is_chosen(page, open_page):
    page.emulate_media(color_scheme="dark")
    open_page()
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 21, 18)")
    button(page, "Light or dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(237, 235, 233)")


def test_the_benchmark_times_each_move_once(page, url):
    waits = time_the_rows(page, url, plies=2, hold_ms=0)
    assert [wait > 0 for wait in waits] == [True, True]
