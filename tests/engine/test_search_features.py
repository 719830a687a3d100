"""Several lines, restricted roots, pondering and threads."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import chess
import pytest

from engine import (
    Book,
    BookRules,
    Clock,
    Engine,
    InputError,
    Limits,
    SearchControl,
    Tablebases,
    parse_move,
)
from engine.kernel.board.types import MATE
from engine.results import RootLine
from engine.search.threads import vote
from tests.engine.helpers import KIWIPETE, board_after, is_over, random_game, search_fen

E4, D4, A3 = (chess.Move.from_uci(move) for move in ("e2e4", "d2d4", "a2a3"))


def test_several_lines_are_distinct_and_in_order():
    result = search_fen("4k3/8/8/2q1r3/3P4/8/8/K7 w - - 0 1", depth=6, lines=3)
    assert [line.moves[0].uci() for line in result.lines[:2]] == ["d4c5", "d4e5"]
    assert len({line.moves[0] for line in result.lines}) == 3
    assert result.lines[0].score_cp > result.lines[1].score_cp >= result.lines[2].score_cp


@pytest.mark.parametrize("nodes", range(500, 40_000, 3001))
def test_lines_stay_distinct_wherever_the_search_is_cut(nodes):
    lines = search_fen(KIWIPETE, nodes=nodes, lines=4).lines
    assert len({line.moves[0] for line in lines}) == 4


def test_asking_for_more_lines_than_moves_gives_every_move():
    assert len(search_fen("startpos", depth=5, lines=200).lines) == 20


def test_a_restricted_root_keeps_to_its_moves_and_misleads_no_later_search():
    engine = Engine(hash_mb=2)
    fen = "4k3/7p/8/3q4/4P3/8/P7/4K3 w - - 0 1"
    assert search_fen(fen, engine=engine, depth=8, root_moves=(A3, D4)).move == A3
    assert search_fen(fen, engine=engine, depth=4).move.uci() == "e4d5"
    with pytest.raises(InputError, match="none of the moves"):
        search_fen(fen, depth=1, root_moves=(E4,))


def test_a_mate_search_ends_on_the_mate_or_gives_up():
    found = search_fen("7k/8/5K2/8/8/8/8/R7 w - - 0 1", mate=2)
    assert (found.mate_in, found.depth < 12) == (2, True)
    assert search_fen("8/8/8/4k3/8/8/8/R3K3 w - - 0 1", mate=1).mate_in != 1


def test_no_mate_in_two_is_pruned_away():
    result = search_fen("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", depth=3)
    assert (result.move.uci(), result.mate_in, len(result.pv)) == ("a1a6", 2, 3)


def test_a_longer_mate_is_shortened_as_the_search_deepens():
    assert search_fen("7k/8/8/4K3/8/8/8/R7 w - - 0 1", depth=14).mate_in == 3


def test_with_pawns_alone_there_is_no_null_move():
    """Black would hold by passing, but must move and give up the pawn."""
    assert search_fen("8/4k3/4p3/4P3/8/1K6/8/8 w - - 0 1", depth=20).score_cp > 200


def test_a_deep_null_move_cutoff_is_verified():
    """Rf1 puts Black in zugzwang. Where a null move is trusted, the position scores as a draw."""
    fen = "8/8/p1p5/1p5p/1P5p/8/PPP2K1p/4R1rk w - - 0 1"
    result = search_fen(fen, engine=Engine(evaluation="classical"), depth=32, nodes=1_000_000)
    assert (result.move.uci(), result.score_cp > 0) == ("e1f1", True)


def test_a_reported_mate_is_a_real_one():
    """Pruning, null moves and stale entries could each make one up."""
    engine, mates = Engine(hash_mb=1), 0
    for board in chain.from_iterable(random_game(seed, 200) for seed in range(6)):
        result = any(board.legal_moves) and engine.search(board, Limits(nodes=3000, lines=2))
        if result and result.mate_in in (1, 2) and not result.lines[0].bound:
            mates += 1
            after = board.copy()
            after.push(result.move)
            for reply in list(after.legal_moves):
                after.push(reply)
                assert any(after.san(move).endswith("#") for move in after.legal_moves), board.fen()
                after.pop()
            assert after.is_check() or any(after.legal_moves)
    assert mates


def test_pondering_ignores_the_clock_until_the_hit():
    control, deep = SearchControl(), threading.Event()
    limits = Limits(clock=Clock(remaining_ms=1), ponder=True)

    def note_depth(result):
        if result.nodes > 100_000:
            deep.set()

    with ThreadPoolExecutor(1) as pool:
        search = pool.submit(
            Engine().search, chess.Board(), limits, control=control, on_iteration=note_depth
        )
        assert deep.wait(60)
        assert not search.done()
        control.ponder_hit()
        assert search.result(60).nodes > 100_000


def test_a_ponder_hit_may_come_before_the_search_and_bring_its_own_clock():
    control = SearchControl()
    control.ponder_hit(Clock(remaining_ms=1))
    limits = Limits(clock=Clock(10**9), ponder=True)
    assert Engine().search(chess.Board(), limits, control=control).nodes < 10_000


@pytest.mark.parametrize("seed", range(3))
def test_threads_racing_on_a_tiny_transposition_table_give_legal_lines_and_leave_nothing_running(
    seed,
):
    engine, before = Engine(hash_mb=1, threads=4), threading.active_count()
    for board in random_game(seed, 60):
        if any(board.legal_moves):
            board.variation_san(engine.search(board, Limits(nodes=20_000)).pv)
    assert threading.active_count() == before


def test_helper_threads_do_work_of_their_own():
    engine = Engine(threads=2)
    total = search_fen(KIWIPETE, engine=engine, depth=13).nodes
    assert 0 < engine.search_threads.workers[1].nodes() < total


@pytest.mark.parametrize(
    ("by_thread", "chosen"),
    [
        pytest.param([(1, 20, 12), (2, 20, 12)], 0, id="the main thread wins a tie"),
        pytest.param([(1, 20, 12), (2, 20, 13)], 1, id="deeper"),
        pytest.param([(1, 20, 13), (2, 35, 12)], 1, id="a higher score"),
        pytest.param([(1, 22, 13), (2, 20, 11), (2, 20, 12)], 2, id="two against one"),
        pytest.param([(1, -40, 16), (2, 150, 10)], 0, id="a helper that is far behind"),
        pytest.param([(1, 20, 12), (2, 0, 0)], 0, id="a helper that has not begun"),
        pytest.param([(1, 900, 20), (2, MATE - 9, 9), (3, MATE - 7, 8)], 2, id="the nearest mate"),
        pytest.param([(1, 8 - MATE, 14), (2, -300, 6)], 0, id="a mate that a helper has missed"),
    ],
)
def test_threads_vote_by_move_score_and_depth(by_thread, chosen):
    lines = [[RootLine([move], score, depth)] for move, score, depth in by_thread]
    assert vote(lines) == lines[chosen]


def test_several_lines_are_always_the_main_threads():
    main = [RootLine([1], 20, 8), RootLine([2], 10, 8)]
    assert vote([main, [RootLine([2], 90, 12), RootLine([1], 0, 12)]]) == main


def test_a_search_without_helpers_leaves_all_threads_at_one_age():
    engine = Engine(hash_mb=1, threads=2)
    engine.search(chess.Board(), Limits(level=5))
    engine.search(chess.Board(), Limits(nodes=300_000))
    main, helper = engine.search_threads.workers
    assert main.hashfull() == helper.hashfull() > 0


def test_a_failing_callback_stops_the_helpers():
    def fail(_):
        raise ZeroDivisionError

    before = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        Engine(threads=3).search(chess.Board(), Limits(), on_iteration=fail)
    assert threading.active_count() == before


@pytest.mark.parametrize("pieces", ["Q", "R", "BB", "BN"])
@pytest.mark.parametrize("evaluation", ["network", "classical"])
def test_a_bare_king_is_mated_without_tablebases(pieces, evaluation):
    board = board_after(f"8/8/8/4k3/8/8/8/K{pieces}{7 - len(pieces)} w - - 0 1")
    attacker, defender = Engine(evaluation=evaluation), Engine()
    while not is_over(board):
        engine, nodes = (attacker, 150_000) if board.turn else (defender, 20_000)
        board.push(engine.search(board, Limits(nodes=nodes, mate=3)).move)
    assert board.is_checkmate()


@pytest.mark.parametrize("start", ["8/8/8/2k5/8/6K1/1R6/8 w", "8/8/8/6k1/8/8/8/1K2B2B w"])
def test_a_bare_king_is_mated_without_wandering(start):
    board, attacker, defender = board_after(start), Engine(), Engine()
    while not is_over(board) and board.fullmove_number <= 22:
        engine, nodes = (attacker, 110_000) if board.turn else (defender, 40_000)
        board.push(engine.search(board, Limits(nodes=nodes)).move)
    assert board.is_checkmate()


def test_a_mate_in_two_is_found_among_several_lines():
    lines = search_fen("kbK5/pp6/1P6/8/8/8/8/R7 w", depth=5, lines=3).lines
    assert (lines[0].moves[0].uci(), lines[0].mate_in) == ("a1a6", 2)
    assert len({line.moves[0] for line in lines}) == 3
    assert {line.depth for line in lines} == {5}


def test_a_stopped_search_gives_a_move_that_it_has_scored_its_exact_score():
    for nodes in range(3000, 30_000, 1500):
        exact = []
        result = Engine(hash_mb=1).search(
            board_after(KIWIPETE), Limits(nodes=nodes), on_iteration=exact.append
        )
        assert not result.lines[0].bound or result.move not in {each.move for each in exact}


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Engine(weights="material-only"),
        lambda: Book("~nobody-at-all/book.bin"),
        lambda: BookRules(selection="best"),
        lambda: BookRules(normalization="x"),
        lambda: Tablebases([], move_quality="bset"),
        lambda: Clock(1000, overhead_ms=-1),
        lambda: parse_move(board_after("startpos", "d2d3 e7e6 c1d2 e6e5"), "b2c3"),
    ],
)
def test_a_callers_mistake_is_an_input_error(mistake):
    with pytest.raises(InputError):
        mistake()


def test_lines_of_one_depth_are_in_order_however_early_the_search_ends():
    board = board_after("r1bq1rk1/pp2bppp/2n1pn2/2pp4/2PP4/2N1PN2/PP2BPPP/R1BQ1RK1 w")
    engine = Engine(hash_mb=1)
    for nodes in range(300, 3000, 25):
        engine.new_game()
        first, second, _ = engine.search(board, Limits(nodes=nodes, lines=3)).lines
        if first.depth == second.depth and not (first.bound or second.bound):
            assert first.score_cp >= second.score_cp, nodes
