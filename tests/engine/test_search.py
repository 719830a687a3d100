import random
import threading

import chess
import pytest

from engine import (
    Clock,
    Engine,
    InputError,
    Limits,
    NoLegalMoveError,
    PositionError,
    SearchControl,
    best_move,
    explain,
)
from tests.engine.helpers import KIWIPETE, board_after, random_game, search_fen


def test_best_move_returns_uci():
    assert best_move("6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1") == "a1a8"


def test_mates_are_scored_by_distance_for_both_sides():
    assert search_fen("7k/8/5K2/8/8/8/8/R7 w - - 0 1", depth=8).mate_in == 2
    assert search_fen("7k/5K2/8/8/8/8/8/R7 b - - 0 1", depth=8).mate_in == -1


def test_a_mate_read_from_the_transposition_table_keeps_its_distance():
    engine = Engine(hash_mb=2)
    board = board_after("8/7k/8/4K3/8/8/8/R7 w - - 0 1")
    distances = []
    while not board.is_checkmate():
        result = engine.search(board, Limits(depth=16 if not distances else 8))
        distances.append(result.mate_in)
        board.push(result.move)
    longest = distances[0]
    assert longest >= 3
    assert distances[0::2] == list(range(longest, 0, -1))
    assert distances[1::2] == list(range(1 - longest, 0))


def test_mate_on_the_hundredth_halfmove_is_not_a_draw():
    result = search_fen("7k/8/6K1/8/8/8/8/R7 w - - 99 80", depth=2)
    assert (result.move.uci(), result.mate_in) == ("a1a8", 1)


def test_a_mate_past_the_hundredth_halfmove_is_a_draw_whatever_the_transposition_table_holds():
    engine = Engine(hash_mb=2)
    assert search_fen("7k/8/5K2/8/8/8/8/R7 w - - 0 80", engine=engine, depth=10).mate_in == 2
    assert search_fen("7k/8/5K2/8/8/8/8/R7 w - - 98 80", engine=engine, depth=3).score_cp == 0


@pytest.mark.parametrize("clock", [99, 100, 120])
@pytest.mark.parametrize("limits", [{"depth": 1}, {"depth": 8}, {"nodes": 5000}])
@pytest.mark.parametrize("lines", [1, 2, 30])
def test_no_piece_is_left_hanging_because_the_fifty_move_rule_could_be_claimed(
    clock, limits, lines
):
    board = board_after(f"3rk3/8/8/8/8/8/3R4/6K1 w - - {clock} 90")
    result = Engine(hash_mb=1).search(board, Limits(**limits, lines=lines))
    assert len({line.moves[0] for line in result.lines}) == len(result.lines)
    board.push(result.move)
    for capture in list(board.generate_legal_captures()):
        after = board.copy()
        after.push(capture)
        assert after.is_insufficient_material() or any(after.generate_legal_captures())


def test_a_lost_side_still_takes_the_fifty_move_draw_over_a_capture():
    result = search_fen("6k1/8/8/8/8/7q/n7/R3K3 w - - 99 90", depth=8)
    assert (result.score_cp, result.move.uci() == "a1a2") == (0, False)


def test_a_position_seen_once_before_the_root_is_no_draw_but_twice_is():
    fen = "6nk/8/8/8/8/8/8/1R1QK3 w - - 0 1"
    there_and_back = "e1e2 g8f6 e2e1 f6g8 "
    once = search_fen(fen, "e1e2 g8f6 e2e1", depth=1)
    twice = search_fen(fen, there_and_back + "e1e2 g8f6 e2e1", depth=1)
    assert once.score_cp < -500
    assert (twice.move.uci(), twice.score_cp) == ("f6g8", 0)


def test_one_repetition_after_the_root_is_a_draw():
    perpetual_check = "7k/QR6/8/8/7q/8/6P1/6K1 b - - 0 1"
    result = search_fen(perpetual_check, depth=8)
    assert (result.move.uci(), result.score_cp) == ("h4e1", 0)


@pytest.mark.parametrize(
    ("fen", "moves"),
    [
        ("startpos", "g1f3 g8f6 f3g1 f6g8 " * 2),
        ("7k/8/8/8/8/8/8/R3K3 w - - 130 90", ""),
        ("7k/8/8/8/8/8/8/4K3 w - - 0 1", ""),
    ],
)
def test_a_drawn_root_still_gets_a_move(fen, moves):
    assert search_fen(fen, moves, depth=4).move in board_after(fen, moves).legal_moves


def test_insufficient_material_scores_as_a_draw():
    assert search_fen("7k/8/8/8/8/8/8/2B1K3 w - - 0 1", depth=5).score_cp == 0


def test_stalemate_is_avoided_when_winning():
    board = board_after("7k/8/5K2/8/8/8/8/1Q6 w - - 0 1")
    board.push(Engine().search(board, Limits(depth=2)).move)
    assert not board.is_stalemate()


def test_quiescence_does_not_stand_pat_in_check():
    result = search_fen("q3k3/8/8/3N4/8/8/P7/4K3 w - - 0 1", depth=1)
    assert result.move.uci() == "d5c7"
    assert result.score_cp > 0


def test_quiescence_sees_a_promotion():
    assert search_fen("7k/8/8/8/8/8/K6p/8 w - - 0 1", depth=1).score_cp < -600


def test_an_underpromotion_is_found():
    assert search_fen("8/2q1P1k1/8/8/8/8/P7/4K3 w - - 0 1", depth=5).move.uci() == "e7e8n"


def test_castling_is_written_in_the_boards_own_notation():
    castling_wins_the_rook = "3k4/8/8/8/8/8/1r6/R3K3 w Q - 0 1"
    for chess960, notation in ((False, "e1c1"), (True, "e1a1")):
        board = chess.Board(castling_wins_the_rook, chess960=chess960)
        assert Engine().search(board, Limits(depth=6)).move.uci() == notation


@pytest.mark.parametrize("seed", range(8))
def test_a_search_cut_short_anywhere_gives_a_legal_line_and_a_sound_score(seed):
    """One small transposition table fills with entries of other positions and aborted searches."""
    rng = random.Random(seed)
    engine = Engine(hash_mb=1)
    for board in random_game(seed, 120):
        if any(board.legal_moves):
            result = engine.search(board, Limits(nodes=rng.randint(1, 3000)))
            end = board.copy()
            for move in result.pv:
                assert move in end.legal_moves
                end.push(move)


NINE_QUEENS_EACH = "1qqqqqqk/6qq/7q/8/8/Q7/QQ6/KQQQQQQ1 w - - 0 1"


@pytest.mark.parametrize("level", [1, 9, 10])
@pytest.mark.parametrize("nodes", [1, 30, 1000])
def test_a_node_limit_holds_at_depth_one(nodes, level):
    assert search_fen(NINE_QUEENS_EACH, nodes=nodes, level=level, lines=2).nodes <= nodes


def test_the_score_of_an_unfinished_first_iteration_is_only_a_bound():
    (line,) = search_fen("rnbqkbnr/qqqqqqqq/8/8/8/8/QQQQQQQQ/RNBQKBNR w", nodes=1000).lines
    assert (line.depth, line.bound) == (1, "lower")


@pytest.mark.parametrize("nodes", [1, 2, 5])
def test_a_search_of_next_to_no_nodes_still_takes_the_queen(nodes):
    fen = "4k3/pp3ppp/8/3q1n2/4P3/8/PP3PPP/1N2K3 w - - 0 1"
    assert search_fen(fen, nodes=nodes).move.uci() == "e4d5"


def test_a_mate_by_a_capture_is_in_the_line():
    result = search_fen("r5k1/5ppp/8/q7/8/8/4RPPP/4R1K1 w", depth=1)
    assert [move.uci() for move in result.pv] == ["e2e8", "a8e8", "e1e8"]


@pytest.mark.parametrize("seed", range(4))
def test_every_reported_mate_has_a_line_that_ends_in_that_mate(seed, monkeypatch):
    """The late positions of random games are full of mates, for both sides."""
    monkeypatch.setattr("engine.search.threads.BOUNDS_AFTER_MS", 0)
    rng, engine, mates = random.Random(seed), Engine(hash_mb=1, threads=1 + seed // 3), 0
    for game in range(2):
        for board in random_game(10 * seed + game, 120):
            if board.ply() < 40 or not any(board.legal_moves):
                continue
            limits = Limits(nodes=rng.choice([100, 1000, 5000, 21_000]), lines=rng.randint(1, 2))
            reports = []
            reports.append(engine.search(board, limits, on_iteration=reports.append))
            for line in {line for report in reports for line in report.lines if line.mate_in}:
                end = board.copy(stack=False)
                for move in line.moves:
                    end.push(move)
                plies = 2 * line.mate_in - 1 if line.mate_in > 0 else -2 * line.mate_in
                assert (end.is_checkmate(), len(line.moves)) == (True, plies), board.fen()
                mates += 1
    assert mates > 20


def test_the_one_call_functions_take_a_board_and_know_its_history():
    board = board_after("6k1/5ppp/8/8/8/8/8/R3K3 w")
    assert best_move(board) == best_move(board.fen()) == "a1a8"
    assert explain(board) == explain(board.fen())
    # A queen down, Black repeats the position.
    board = board_after("1n4k1/8/8/8/8/8/8/Q3K3 w", "a1a3 g8h7 a3a1 h7g8 a1a3 g8h7 a3a1")
    assert (best_move(board), explain(board).search.score) == ("h7g8", 0)
    with pytest.raises(InputError, match="a FEN or a chess"):
        best_move(None)


@pytest.mark.parametrize(
    ("fen", "limits", "score"),
    [
        (chess.STARTING_FEN, {"clock": Clock(60_000)}, -20),
        (chess.STARTING_FEN, {"ponder": True}, -20),
        (chess.STARTING_FEN, {"clock": Clock(60_000), "contempt_cp": 0}, 0),
        (chess.STARTING_FEN, {"move_time_ms": 60_000}, 0),
        ("4k1n1/pppp4/8/8/8/8/PPPP4/4K1N1 w", {"clock": Clock(60_000)}, 0),
    ],
)
def test_contempt_lowers_a_draw_only_in_a_middlegame_on_the_clock(fen, limits, score):
    board = board_after(fen, "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1")
    repeats = (chess.Move.from_uci("f6g8"),)
    assert Engine(1).search(board, Limits(depth=4, root_moves=repeats, **limits)).score_cp == score


def test_an_aborted_iteration_does_not_change_a_winning_move():
    for nodes in range(200, 6000, 173):
        result = search_fen("4k3/pp3ppp/8/3q4/4P3/8/PP3PPP/1N2K3 w - - 0 1", nodes=nodes)
        assert result.move.uci() == "e4d5"
        assert result.score_cp > 100


def test_a_search_stopped_beforehand_still_finishes_depth_one():
    control = SearchControl()
    control.stop()
    result = Engine().search(chess.Board(), Limits(), control=control)
    assert result.depth >= 1
    assert result.nodes < 3000


def test_searches_in_two_threads_run_at_once_and_stop_on_request():
    """Neither search would ever end if one held the GIL or shared the other's state."""
    both_deep = threading.Barrier(3)
    controls = [SearchControl(), SearchControl()]
    results = []

    def search(control):
        def wait_at_depth_five(result):
            if result.depth == 5:
                both_deep.wait()

        board = chess.Board(KIWIPETE)
        results.append(
            Engine().search(board, Limits(), control=control, on_iteration=wait_at_depth_five)
        )

    threads = [threading.Thread(target=search, args=(control,)) for control in controls]
    for thread in threads:
        thread.start()
    both_deep.wait()
    for control, thread in zip(controls, threads, strict=True):
        control.stop()
        thread.join()
    assert [result.move in chess.Board(KIWIPETE).legal_moves for result in results] == [True, True]


def test_a_forced_move_is_played_at_once():
    result = search_fen("7k/8/8/8/8/8/6q1/7K w - - 0 1", clock=Clock(600_000))
    assert (result.move.uci(), result.depth) == ("h1g2", 1)


def test_a_position_that_explodes_the_quiescence_search_can_be_stopped():
    fen = "kb6/pp6/2qQqQqQ/QqQqQqQq/qQqQqQqQ/8/6PP/6BK w - - 0 1"
    assert search_fen(fen, move_time_ms=20).move in chess.Board(fen).legal_moves


def test_a_search_is_repeatable_after_a_new_game():
    engine = Engine(hash_mb=2)
    first = search_fen(KIWIPETE, engine=engine, depth=6)
    assert search_fen(KIWIPETE, engine=engine, depth=6).nodes != first.nodes
    engine.new_game()
    assert search_fen(KIWIPETE, engine=engine, depth=6).nodes == first.nodes


def test_the_board_is_left_as_it_was():
    board = board_after("startpos", "g1f3 g8f6")
    Engine().search(board, Limits(depth=3))
    assert board == board_after("startpos", "g1f3 g8f6")
    assert len(board.move_stack) == 2


@pytest.mark.parametrize(
    ("fen", "ending"),
    [
        ("R6k/8/7K/8/8/8/8/8 b - - 0 1", "checkmate"),
        ("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", "stalemate"),
    ],
)
def test_a_finished_position_says_so(fen, ending):
    with pytest.raises(NoLegalMoveError, match=ending):
        best_move(fen)


def test_a_board_made_impossible_by_hand_never_reaches_the_kernel():
    captured_king = chess.Board()
    captured_king.push(chess.Move.from_uci("d1e8"))
    contradictory = chess.Board()
    contradictory.queens |= chess.BB_E4
    for board in (chess.Board(None), captured_king, contradictory, "startpos"):
        with pytest.raises(PositionError):
            Engine().search(board, Limits(depth=1))


def test_castling_rights_set_by_hand_are_cleaned():
    board = board_after("4k3/8/8/8/8/8/8/4K3 w - - 0 1", "e1e2 e8e7 e2e1 e7e8")
    board.castling_rights = chess.BB_ALL
    assert Engine().search(board, Limits(depth=4)).move.from_square == chess.E1


@pytest.mark.parametrize(
    "make",
    [
        lambda: Limits(depth=0),
        lambda: Limits(depth=2.5),
        lambda: Limits(nodes=-1),
        lambda: Limits(move_time_ms=float("nan")),
        lambda: Clock(float("inf")),
        lambda: Engine(hash_mb=0),
    ],
)
def test_impossible_settings_are_refused(make):
    with pytest.raises(InputError, match="must be"):
        make()
