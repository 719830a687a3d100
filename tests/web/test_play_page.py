"""The real daemon plays these games. They share one `zeitnot play`, and leave no game running."""

import io
import re

import chess
import chess.pgn
import pytest
from playwright.sync_api import expect

from engine import Engine, Limits
from lab.benchmarking.browser import click_move
from tests.web.page_helpers import (
    MARKUP,
    button,
    drag,
    expect_board,
    expect_in_sight,
    expect_piece,
    expect_squares,
    expect_to_fit_a_phone,
    losing_move,
    paste,
    type_move,
)

# What the browser's own bars leave of a small phone's screen.
UPRIGHT, SIDEWAYS = (375, 553), (667, 300)
SLIDERS = ("Lichess rating", "Minutes a side", "Increment in seconds")
# These are the sliders' steps for 1+0, at which a rated opponent pauses for only a moment.
QUICK_CLOCK = (1, 0)


@pytest.fixture
def start(page, url):
    def new_game(
        rating=600, color="White", fen=None, choices=(), clock=QUICK_CLOCK, last_step=None
    ):
        page.goto(url)
        expect(page.locator("#after")).to_be_visible()
        if not page.locator("#setup").is_visible():
            button(page, "New game").click()
        for choice in ("Standard", "With a clock", "Like a person"):
            page.get_by_role("radio", name=choice).check()
        for slider, value in zip(SLIDERS, (rating, *clock), strict=True):
            page.get_by_role("slider", name=slider).fill(str(value))
        for choice in (color, *choices, *(["Position"] if fen else [])):
            page.get_by_role("radio", name=choice, exact=True).check()
        if fen:
            page.get_by_label("FEN").fill(fen)
        if last_step:
            last_step()
        button(page, "Play").click()

    yield new_game
    while page.locator("#resign").is_visible():
        page.locator("#resign").dispatch_event("click")
        page.wait_for_timeout(50)


def expect_my_turn(page, plies):
    expect(page.locator("#moves button")).to_have_count(plies)
    expect(page.locator("#status")).to_have_text("Your turn")


def say(page, text):
    page.get_by_label("Say something").fill(text)
    page.keyboard.press("Enter")


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_text("Download PGN").click()
    return chess.pgn.read_game(io.StringIO(download.value.path().read_text()))


def test_a_game_is_played_to_its_end_and_again(page, start):
    start(rating=2400)
    board = chess.Board()

    def is_over():
        return board.is_game_over() or board.is_repetition()

    while not is_over():
        expect_my_turn(page, board.ply())
        move = losing_move(board)
        type_move(page, board.san(move))
        board.push(move)
        if not is_over():
            board.push_san(page.locator("#moves button").nth(board.ply()).inner_text())
    result = board.result(claim_draw=True)
    expect(page.locator("#status b")).to_have_text(result.replace("1/2", "½"))
    expect(page.locator("#chat")).to_contain_text("Good game!")
    game = downloaded(page)
    assert (game.end().board(), game.headers["Result"]) == (board, result)
    assert (game.headers["Termination"], game.headers["BlackLevel"]) == ("Normal", "8")
    assert game.headers["BlackPlayedRating"] == "2400"
    assert game.end().clock() > 0

    with page.expect_popup() as popup:
        page.get_by_text("Open in Explain").click()
    expect_board(popup.value, board.fen())
    popup.value.close()
    button(page, "Rematch").click()
    expect_my_turn(page, 1)
    expect(page.locator("#board .orientation-black")).to_be_visible()
    button(page, "Abort").click()
    expect(page.locator("#status")).to_have_text("Game aborted")
    tags = downloaded(page).headers
    assert (tags["Termination"], tags["WhiteLevel"]) == ("Abandoned", "8")


def test_a_pawn_promotes_to_the_chosen_piece_and_mates(page, start):
    start(fen="6nb/5Ppk/7p/7P/8/8/8/K7 w - - 0 1")
    expect_my_turn(page, 0)
    drag(page, "f7f8")
    button(page, "Knight").click()
    expect_piece(page, "f8", "white knight")
    expect(page.locator("#status")).to_contain_text("Checkmate · White wins")
    assert downloaded(page).next().san() == "f8=N#"


@pytest.mark.own_tab
def test_a_premove_is_played_when_the_bot_has_moved(page, start):
    held = []

    def relay(socket):
        server = socket.connect_to_server()
        socket.on_message(
            lambda sent: held.append((server, sent)) if "e2e4" in sent else server.send(sent)
        )

    page.route_web_socket("**/socket", relay)
    start()
    expect_my_turn(page, 0)
    drag(page, "e2e4")
    click_move(page, "g1f3")
    expect_squares(page, "current-premove", ["g1", "f3"])
    while not held:
        page.wait_for_timeout(20)
    held[0][0].send(held[0][1])
    expect_my_turn(page, 4)
    expect(page.locator("#moves button").nth(2)).to_have_text("Nf3")


def test_a_reload_keeps_the_game_and_its_running_clock(page, start):
    start()
    expect_my_turn(page, 0)
    click_move(page, "d2d4")
    expect_my_turn(page, 2)
    page.reload()
    expect_my_turn(page, 2)
    expect_piece(page, "d4", "white pawn")
    clock = page.locator("#bottom .clock.running")
    expect(clock).not_to_have_text(clock.inner_text())
    expect(page.locator("#top .clock")).to_have_text("01:00")
    page.keyboard.press("Home")
    expect_board(page, chess.STARTING_FEN)
    expect_to_fit_a_phone(page)


def test_takeback_draw_chat_and_resignation(page, start):
    start(rating=950, choices=["Unlimited"])
    expect_my_turn(page, 0)
    chat = page.locator("#chat")
    expect(chat).to_contain_text("Good luck")
    expect(page.locator("#top")).to_contain_text("950")
    say(page, MARKUP)
    expect(chat).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    say(page, "!level 3")
    expect(page.locator("#top")).to_contain_text("1200")

    for plies, move in ((2, "e4"), (4, "Nc3")):
        type_move(page, move)
        expect_my_turn(page, plies)
    button(page, "Takeback").click()
    expect_my_turn(page, 2)
    expect(chat).to_contain_text("Takeback accepted")
    expect(page.locator("#notice")).to_have_text("Takeback accepted")
    button(page, "!harder").click()
    expect(page.locator("#top")).to_contain_text("1400")
    button(page, "Draw").click()
    button(page, "Offer?").click()
    expect(chat).to_contain_text("Draw offer sent")
    expect(page.locator("#notice")).to_have_text("Draw offer declined")
    expect_in_sight(page, UPRIGHT, "#board", "#notice", "#draw")
    expect_in_sight(page, SIDEWAYS, "#board", "#notice", "#draw")
    type_move(page, "Nf3")
    expect(page.locator("#notice")).to_be_hidden()
    button(page, "Resign").click()
    button(page, "Resign?").click()
    expect(page.locator("#status")).to_contain_text("White resigned · Black wins")
    game = downloaded(page)
    assert game.headers["BlackLevel"] == "4"
    assert [node.comments for node in game.mainline()][:3] == [
        [],
        ["Played at 1200 up to here."],
        [],
    ]
    start(rating=2000)
    expect(page.locator("#top")).to_contain_text("2000")


def test_the_bot_gives_odds_and_does_so_again_in_the_rematch(page, start):
    start(choices=["Full strength", "Rook"])
    expect_board(page, "1nbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQk - 0 1")
    expect(page.locator("#terms")).to_contain_text("Odds of a rook")
    expect(page.locator("#top")).to_contain_text("Level 10")
    button(page, "Abort").click()
    button(page, "Rematch").click()
    expect_my_turn(page, 1)
    assert downloaded(page).headers["FEN"].startswith("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NBQ")


def test_each_rating_has_a_word_and_odds_go_only_with_full_strength(page, url):
    page.goto(url)
    # An earlier release stored the level, which the form no longer has.
    page.evaluate("localStorage.setup1 = JSON.stringify({level: '4', color: 'black'})")
    page.reload()
    expect(page.locator("#after")).to_be_visible()
    if not page.locator("#setup").is_visible():
        button(page, "New game").click()
    expect(page.get_by_role("radio", name="Black")).to_be_checked()
    for rating, text in ((600, "Beginner"), (1500, "Club player"), (2400, "Expert")):
        page.get_by_role("slider", name="Lichess rating").fill(str(rating))
        expect(page.locator("#rating")).to_have_text(f"{rating} · {text}")
    expect(page.locator("#odds")).to_be_hidden()
    page.get_by_role("radio", name="Full strength").check()
    expect(page.locator("#odds")).to_be_visible()
    page.get_by_role("radio", name="Chess960").check()
    expect(page.locator("#odds")).to_be_hidden()


@pytest.mark.own_tab
def test_nothing_on_the_page_outlasts_its_cause(page, start):
    """A FEN's notice, a refusal, an increment, and a clock that has lost its server."""
    sockets, is_down = [], False

    def relay(socket):
        sockets.append(socket)
        socket.close() if is_down else socket.connect_to_server()

    page.route_web_socket("**/socket", relay)
    start(fen="rnbqkbn1/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1")
    expect(page.locator("#notice")).to_contain_text("Dropped the castling rights k:")
    type_move(page, "Ke2")
    expect(page.locator("#move-message")).to_have_text("That is not a legal move.")
    click_move(page, "g1f3")
    expect_my_turn(page, 2)
    expect(page.locator("#move-message")).to_be_empty()
    expect(page.locator("#move")).to_have_value("")
    expect(page.locator("#notice")).to_be_hidden()

    type_move(page, "Nc3")
    expect_my_turn(page, 4)
    button(page, "Takeback").click()
    expect_my_turn(page, 2)
    expect(page.locator("#top .clock")).to_have_text("01:00")
    for size in (UPRIGHT, SIDEWAYS, (568, 280), (915, 412)):
        expect_in_sight(page, size, "#board", "#top .clock", "#bottom .clock", "#resign")

    is_down = True
    sockets[0].close()
    expect(page.locator("#status")).to_have_text("No connection")
    expect(page.locator(".clock.running")).to_have_count(0)
    stopped_at, attempts = page.inner_text("#bottom .clock"), len(sockets)
    while len(sockets) == attempts:
        page.wait_for_timeout(20)
    assert page.inner_text("#bottom .clock") == stopped_at
    is_down = False
    expect(page.locator("#bottom .clock.running")).to_be_visible()
    expect_my_turn(page, 2)


@pytest.mark.parametrize(
    ("fen", "drop"),
    [
        ("4k3/pppppppp/8/8/8/8/PPPPPPPP/4K2R w K - 0 1", "e1g1"),
        ("4k3/pppppppp/8/8/8/8/PPPPPPPP/5KR1 w G - 0 1", "f1g1"),
    ],
)
def test_castling_works_from_a_position(page, start, fen, drop):
    start(fen=fen)
    expect_my_turn(page, 0)
    click_move(page, drop)
    expect_my_turn(page, 2)
    expect_piece(page, "g1", "white king")
    expect_piece(page, "f1", "white rook")
    assert downloaded(page).next().san() == "O-O"


def test_chess960_with_black(page, start):
    start(color="Black", choices=["Chess960"])
    expect_my_turn(page, 1)
    game = downloaded(page)
    assert (game.headers["Variant"], game.headers["Black"]) == ("Chess960", "You")
    assert game.board().chess960_pos() is not None
    expect_board(page, game.end().board().board_fen())


def test_a_position_that_cannot_be_played_is_refused_beside_its_field(page, start):
    start(fen="7k/5Q2/6K1/8/8/8/8/8 b")
    expect(page.locator("#fen-message")).to_have_text(re.compile("the game is already over"))
    expect(page.get_by_label("FEN")).to_have_attribute("aria-invalid", "true")
    paste(page, chess.STARTING_FEN, into="[name=fen]")
    expect(page.get_by_label("FEN")).to_have_value(chess.STARTING_FEN)
    expect(page.locator("#fen-message")).to_be_empty()
    expect_in_sight(page, SIDEWAYS, "[aria-label=Variant]", "#start")


@pytest.fixture
def start_variant(page, start):
    def new_game(key, color="White"):
        def choose_variant():
            page.get_by_role("radio", name="Variant", exact=True).check()
            page.get_by_label("Which variant").select_option(key)
            page.get_by_role("slider", name="Level").fill("1")
            expect(page.get_by_role("slider", name="Lichess rating")).to_be_hidden()

        start(color=color, last_step=choose_variant)

    return new_game


def play_until(page, condition, choose):
    """Type the moves that `choose` picks, until the board at our turn meets the condition."""
    while True:
        expect(page.locator("#status")).to_have_text("Your turn")
        board = downloaded(page).end().board()
        if condition(board):
            return board
        type_move(page, board.san(choose(board)))
        expect(page.locator("#moves button")).to_have_count(len(board.move_stack) + 2)


def square_centre(page, name):
    box, square = page.locator("cg-board").bounding_box(), chess.parse_square(name)
    column, row = chess.square_file(square) + 0.5, 7.5 - chess.square_rank(square)
    return box["x"] + column * box["width"] / 8, box["y"] + row * box["height"] / 8


@pytest.mark.parametrize("way", ["click", "drag", "type"])
def test_a_captured_piece_is_shown_in_the_pocket_and_can_be_dropped(page, start_variant, way):
    player = Engine(hash_mb=1)

    def capturing(board):
        return (
            next(board.generate_legal_captures(), None)
            or player.search(board, Limits(depth=4)).move
        )

    start_variant("crazyhouse")
    board = play_until(page, lambda board: any(board.generate_legal_drops()), capturing)
    drop = next(board.generate_legal_drops())
    role, target = chess.piece_name(drop.drop), chess.square_name(drop.to_square)
    slot = page.get_by_role("img", name=re.compile(f"1 white {role} in hand"))
    if way == "type":
        type_move(page, drop.uci().lower())
    elif way == "click":
        slot.click()
        expect_squares(
            page,
            "move-dest",
            [chess.square_name(m.to_square) for m in board.generate_legal_drops()],
        )
        page.mouse.click(*square_centre(page, target))
    else:
        slot.hover()
        page.mouse.down()
        page.mouse.move(*square_centre(page, target), steps=4)
        page.mouse.up()
    expect(page.locator("#moves button").nth(len(board.move_stack))).to_have_text(board.san(drop))
    expect(page.locator("#terms")).to_contain_text("Crazyhouse")
    expect(page.get_by_text("Open in Explain")).to_be_hidden()
    expect_to_fit_a_phone(page)


def test_the_checks_given_are_counted(page, start_variant):
    player = Engine(hash_mb=1)

    def checking(board):
        return (
            next(filter(board.gives_check, board.legal_moves), None)
            or player.search(board, Limits(depth=4)).move
        )

    start_variant("threeCheck")
    expect(page.locator("#top")).to_contain_text("Level 1")
    play_until(page, lambda board: board.remaining_checks[chess.WHITE] == 2, checking)
    expect(page.locator("#bottom .checks")).to_have_text("Checks given 1 of 3")


@pytest.mark.parametrize(
    ("key", "color", "marked"),
    [
        ("kingOfTheHill", "White", (3, 2)),
        ("racingKings", "White", (0, 1)),
        ("racingKings", "Black", (7, 1)),
    ],
)
def test_the_hill_and_the_goal_rank_are_marked(page, start_variant, key, color, marked):
    start_variant(key, color)
    expect(page.locator("#status")).to_have_text("Your turn")
    rows = page.locator("cg-board").evaluate("""(board) => {
        const { top, height } = getComputedStyle(board, "::after");
        return [top, height].map((size) => Math.round(8 * parseFloat(size) / board.clientHeight));
    }""")
    assert tuple(rows) == marked
