"""The variants through the facade, UCI and the commands: FENs, networks, search and levels."""

import random
import re
import shlex
import sys

import chess
import chess.engine
import chess.variant
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine import (
    Engine,
    InputError,
    Limits,
    Network,
    NoLegalMoveError,
    PositionError,
    parse_fen,
    parse_move,
)
from engine.board.encoding import decode_move, encode_position
from engine.eval.network import SHIPPED_NETWORK, shipped_network
from engine.eval.network_format import max_input_weight
from engine.native.loader import kernel_for
from engine.variants import ATOMIC, HORDE, VARIANTS
from tests.engine.helpers import OTHER_VARIANTS, random_variant_game, zeitnot
from tests.engine.networks import probe_for, uniform_network

PLACEMENT = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR"


def board_of(variant, fen="startpos"):
    return parse_fen(fen, variant=variant).board


@pytest.mark.parametrize(
    ("variant", "typed", "read"),
    [
        ("crazyhouse", f"{PLACEMENT}/ w KQkq - 0 1", f"{PLACEMENT}[] w KQkq - 0 1"),
        ("crazyhouse", f"{PLACEMENT}[-] b", f"{PLACEMENT}[] b - - 0 1"),
        ("crazyhouse", f"{PLACEMENT} w KQkq -", f"{PLACEMENT}[] w KQkq - 0 1"),
        (
            "crazyhouse",
            "4k3/8/8/8/8/8/8/Q~3K3/bPn b - - 0 9",
            "4k3/8/8/8/8/8/8/Q~3K3[Pbn] b - - 0 9",
        ),
        (
            "crazyhouse",
            '[FEN "4k3/8/8/8/8/8/8/4K3[b] b - - 0 9"]',
            "4k3/8/8/8/8/8/8/4K3[b] b - - 0 9",
        ),
        ("Crazy House", "4k3/8/8/8/8/8/8/4K3/Q_w_-_-_0_9", "4k3/8/8/8/8/8/8/4K3[Q] w - - 0 9"),
        ("threeCheck", f"{PLACEMENT} w KQkq - 4 9 +2+0", f"{PLACEMENT} w KQkq - 1+3 4 9"),
        ("3check", f"{PLACEMENT} w KQkq - 1+3 4 9", f"{PLACEMENT} w KQkq - 1+3 4 9"),
        ("three-check", f"{PLACEMENT} w KQkq - 4 9", f"{PLACEMENT} w KQkq - 3+3 4 9"),
        ("3check", f'{PLACEMENT} w KQkq - c0 "at 3+2";', f"{PLACEMENT} w KQkq - 3+3 0 1"),
        ("chess", f"{PLACEMENT} w KQkq - 0 1 c0 3+2;", chess.STARTING_FEN),
        ("antichess", chess.STARTING_FEN, f"{PLACEMENT} w - - 0 1"),
        ("racing_kings", "startpos", "8/8/8/8/8/8/krbnNBRK/qrbnNBRQ w - - 0 1"),
        ("atomic", "4k3/8/8/8/8/8/8/RK5R w KQ -", "4k3/8/8/8/8/8/8/RK5R w - - 0 1"),
    ],
)
def test_lichess_and_python_chess_fens_are_read_alike(variant, typed, read):
    assert board_of(variant, typed).fen() == read


@pytest.mark.parametrize("variant", OTHER_VARIANTS)
def test_every_fen_and_move_of_a_game_is_read_back(variant):
    for board in random_variant_game(variant, 1, 120):
        assert board_of(variant, board.fen()).fen() == board.fen()
        for move in list(board.legal_moves)[-3:]:
            assert parse_move(board, board.san(move)) == parse_move(board, move.uci()) == move


@pytest.mark.parametrize(
    ("variant", "fen", "cause"),
    [
        ("chess", f"8/{PLACEMENT} w", "needs 8 ranks, and has 9"),
        ("chess", f"{PLACEMENT}[] w", "pockets, which only Crazyhouse has"),
        ("atomic", f"{PLACEMENT}/ w KQkq - 0 1", "pockets, which only Crazyhouse has"),
        ("chess", f"{PLACEMENT} w KQkq - 0 1 +1+0", "which only Three-check has"),
        ("crazyhouse", f"{PLACEMENT}[P] w", "17 pawns, and the most is 16"),
        ("crazyhouse", "4k3/8/8/8/8/8/8/QQ2K3[q] w", "3 queens.*~"),
        ("crazyhouse", "4k3/8/8/8/8/8/8/4K3[K] w", "'K' in the pockets"),
        ("3check", f"{PLACEMENT} w - - 4+3", "0 to 3 checks"),
        ("3check", f"{PLACEMENT} w - - 0 1 +3+3", "both sides"),
        ("horde", chess.STARTING_FEN, "White has a king"),
        ("horde", "4k3/8/P7/PPPPPPPP/PPPPPPPP/PPPPPPPP/PPPPPPPP/PPPP4 w", "37, and the most is 36"),
        ("horde", "P3k3/8/8/8/8/8/8/8 w", "first or last rank"),
        ("racingkings", "8/8/8/8/8/8/k5PK/8 w", "no pawns"),
        ("racingkings", "8/8/8/8/8/8/kr5K/8 w", "no checks"),
        ("antichess", "8/8/8/8/8/8/8/R7 w", "just moved has no piece"),
        ("atomic", "8/8/8/8/8/8/8/4K3 w", "Black has no king"),
        ("kingofthehill", "8/8/8/8/8/8/8/k3K1K1 w", "White has 2 kings"),
        ("duck", "startpos", "must be one of chess, antichess"),
    ],
)
def test_what_a_variant_cannot_have_is_refused(variant, fen, cause):
    with pytest.raises(InputError, match=cause):
        parse_fen(fen, variant=variant)


@pytest.mark.parametrize(
    ("board", "cause"),
    [
        (chess.variant.SuicideBoard(), "but not suicide"),
        (chess.variant.AntichessBoard(chess.STARTING_FEN), "Antichess has no castling"),
        (chess.variant.AtomicBoard("4k3/8/8/8/8/8/8/RK5R w HA -", chess960=True), "usual squares"),
        (chess.variant.CrazyhouseBoard("4k3/8/8/8/8/8/8/4K2R~[] w K -"), "usual squares"),
        (chess.variant.CrazyhouseBoard("4k3/8/8/8/8/8/8/4K3[K] w - -"), "holds a king"),
    ],
)
def test_a_board_is_checked_as_a_fen_is(board, cause):
    with pytest.raises(PositionError, match=cause):
        Engine(hash_mb=1).search(board, Limits(depth=1))


@given(st.sampled_from(OTHER_VARIANTS), st.integers(0, 80), st.text("Kkp~[]/+3 w-Q", max_size=4))
def test_a_damaged_fen_is_refused_or_can_be_searched(variant, place, damage):
    fen = VARIANTS[variant].board.starting_fen
    try:
        board = board_of(variant, fen[:place] + damage + fen[place + 1 :])
        assert board.is_legal(Engine(hash_mb=1).search(board, Limits(nodes=300)).move)
    except PositionError as error:
        refusal = str(error)
        assert refusal.startswith(("malformed FEN", "impossible position", "there is no legal"))


@pytest.mark.parametrize(
    ("variant", "fen", "move", "wins_in"),
    [
        ("antichess", "8/8/8/8/8/1r6/8/R7 w - -", "a1a3 a1b1", 1),
        ("atomic", "4k3/3p4/8/8/8/8/4r3/3RK3 w - -", "d1d7", 1),  # It is in check itself.
        ("crazyhouse", "6rk/6pp/8/8/8/8/8/K7[N] w - -", "N@f7", 1),
        ("horde", "r3k3/8/8/8/8/8/8/P7 b - -", "a8a1", 1),
        ("kingofthehill", "k7/8/8/8/8/8/4K3/7q w - -", "e2e3 e2d3", None),
        ("kingofthehill", "k7/8/8/8/8/2K5/8/7q w - -", "c3d4", 1),
        ("racingkings", "8/1k4K1/8/8/8/8/8/4R3 w - -", "e1e8", 2),  # The rook guards the goal.
        ("racingkings", "6K1/1k6/8/8/8/8/8/R7 b - -", "b7b8 b7c8", None),
        ("3check", "4k3/8/8/8/8/8/qq6/6KR w - - 1+3", "h1h8", 1),
    ],
)
def test_the_search_knows_each_goal(variant, fen, move, wins_in):
    found = Engine(hash_mb=1).search(board_of(variant, fen), Limits(depth=6))
    assert found.move.uci() in move.split()
    assert wins_in in (None, found.mate_in)


@pytest.mark.parametrize("variant", OTHER_VARIANTS)
def test_a_win_that_is_announced_follows_by_legal_moves(variant):
    player, announced = Engine(hash_mb=1), 0
    for seed in range(4):
        for board in random_variant_game(variant, seed):
            if not any(board.legal_moves):
                continue
            found, end = player.search(board, Limits(nodes=1500)), board.copy()
            for move in found.pv:
                assert end.is_legal(move), board.fen()
                end.push(move)
            if found.mate_in == 1 and end.outcome():
                announced += 1
                assert end.outcome().winner == board.turn, board.fen()
    assert announced


def test_a_finished_game_says_who_won():
    with pytest.raises(NoLegalMoveError, match="won by White"):
        Engine(hash_mb=1).search(board_of("kingofthehill", "k7/8/8/8/3K4/8/8/8 b"), Limits(depth=1))


def test_one_engine_goes_from_variant_to_variant_without_mixing_them():
    limits, shared = Limits(nodes=3000), Engine(hash_mb=1, evaluation="classical")
    for variant in [*OTHER_VARIANTS, "chess"]:
        alone = Engine(hash_mb=1, evaluation="classical").search(board_of(variant), limits)
        assert shared.search(board_of(variant), limits).lines == alone.lines


@pytest.mark.parametrize(
    "call",
    [
        lambda board: engine.explain(board),
        lambda board: engine.review(board),
        lambda board: Engine(hash_mb=1).human_moves(board, 1500),
        lambda board: Engine(hash_mb=1).search(board, Limits(rating=1500)),
    ],
)
def test_what_serves_only_standard_chess_says_so(call):
    with pytest.raises(PositionError, match="only for standard chess and Chess960, not Atomic"):
        call(board_of("atomic"))


@pytest.mark.parametrize("variant", OTHER_VARIANTS)
def test_a_high_level_beats_a_low_one(variant):
    player, points = Engine(hash_mb=1, seed=1), 0
    for stronger in chess.COLORS:
        board = board_of(variant)
        while not (outcome := board.outcome()):
            level = 7 if board.turn == stronger else 1
            board.push(player.search(board, Limits(level=level)).move)
        points += 0.5 if outcome.winner is None else outcome.winner == stronger
    # Even a weak horde escapes into a stalemate in about one game of ten.
    assert points >= (1.5 if variant == "horde" else 2)


@pytest.mark.parametrize("level", [1, 6])
def test_a_level_finishes_a_won_race(level):
    board, rng = board_of("racingkings", "8/8/8/8/8/8/k6K/4NBRQ w"), random.Random(1)
    player = Engine(hash_mb=1, seed=1)
    while not (outcome := board.outcome(claim_draw=True)):
        # Black stays on the first two ranks where it can, and so forces no hurry.
        waiting = [m for m in board.legal_moves if m.to_square < chess.A3] or list(
            board.legal_moves
        )
        board.push(
            player.search(board, Limits(level=level)).move if board.turn else rng.choice(waiting)
        )
    assert (outcome.winner, board.ply() < 60) == (chess.WHITE, True)


def test_a_level_keeps_to_its_root_moves_and_moves_at_once_when_stopped():
    board, control = board_of("crazyhouse"), engine.SearchControl()
    allowed = (chess.Move.from_uci("a2a3"), chess.Move.from_uci("h2h4"))
    control.stop()
    found = Engine(hash_mb=1).search(
        board, Limits(level=9, root_moves=allowed, lines=2), control=control
    )
    assert {line.moves[0] for line in found.lines} <= set(allowed)


@pytest.mark.parametrize("variant", OTHER_VARIANTS)
def test_an_updated_accumulator_equals_a_refreshed_one(variant):
    network = shipped_network(VARIANTS[variant])
    for seed in range(5):
        probe = codes = None
        for board in random_variant_game(variant, seed, 140):
            if probe:
                probe.make_move(codes[board.peek()])
            probe = probe or probe_for(board, network)
            assert probe.output() == probe_for(board, network).output(), board.fen()
            moves = kernel_for(variant).Rules(encode_position(board)).moves()
            codes = {decode_move(code, False): code for code in moves}


@pytest.mark.parametrize(
    ("variant", "better", "worse"),
    [
        (
            "crazyhouse",
            "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR[Q] w",
            "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR[q] w",
        ),
        ("3check", f"{PLACEMENT} w KQkq - 1+3", f"{PLACEMENT} w KQkq - 3+1"),
        ("racingkings", "8/8/7K/8/8/8/k7/8 w", "8/8/k7/8/8/8/7K/8 w"),
    ],
)
def test_the_network_sees_pockets_checks_and_the_race(variant, better, worse):
    player = Engine(hash_mb=1)
    assert (
        player.evaluate(board_of(variant, better)) > player.evaluate(board_of(variant, worse)) + 300
    )


def network_for(variant, input_weight):
    return Network(uniform_network(input_weight, 1, 128, output_bias=1, variant=variant))


def test_the_whole_horde_fits_the_accumulator_at_the_largest_weights():
    board, limit = board_of("horde"), max_input_weight(HORDE)
    assert probe_for(board, network_for(HORDE, limit)).output() > 1000
    assert probe_for(board, network_for(HORDE, -limit)).output() == 1
    with pytest.raises(InputError, match="could overflow"):
        network_for(HORDE, limit + 1)


def test_a_users_network_plays_its_own_variant_and_no_other():
    blind = Engine(hash_mb=1, network=network_for(ATOMIC, 0))
    assert blind.evaluate(board_of("atomic")) == 1
    for variant in ("chess", "horde"):
        assert blind.evaluate(board_of(variant)) == Engine(hash_mb=1).evaluate(board_of(variant))


def test_the_seven_networks_take_at_most_six_megabytes():
    files = list((SHIPPED_NETWORK.parent / "variants").iterdir())
    assert sorted(Network.load(file).variant for file in files) == sorted(OTHER_VARIANTS)
    assert sum(file.stat().st_size for file in files) <= 6_000_000


def test_uci_plays_each_variant_as_python_chess_asks_for_it():
    rng = random.Random(1)
    with chess.engine.SimpleEngine.popen_uci(
        [sys.executable, "-m", "engine.uci"], timeout=60
    ) as client:
        client.configure({"OwnBook": True})
        for variant in [*OTHER_VARIANTS, "chess"]:
            board = board_of(variant)
            while board.ply() < 40 and not board.is_game_over():
                board.push(client.play(board, chess.engine.Limit(nodes=rng.choice([1, 500]))).move)
            assert board.ply() > 4


def test_uci_reads_drops_and_lichess_fens_and_answers_a_finished_game():
    script = """setoption name UCI_Variant value crazyhouse
        position fen 4k3/8/8/8/8/8/8/4K3/Nq w - - 0 1 moves N@f6 e8f7
        go depth 2 searchmoves f6h5
        position fen 4k3/8/8/8/8/8/8/4K3/Nq b - - 0 1
        go depth 2 searchmoves Q@a1
        setoption name UCI_Variant value racingkings
        go perft 1
        position fen 1k6/8/8/8/8/8/7K/8 w - - 0 1
        go depth 1
        setoption name UCI_LimitStrength value true
        position startpos
        go
    """
    said = zeitnot("uci", input=script).stdout
    assert re.findall(r"bestmove (\S+)", said)[:3] == ["f6h5", "Q@a1", "(none)"]
    assert "Nodes searched: 21" in said
    assert "won by Black\ninfo depth 0 score mate 0" in said
    assert re.search(r"UCI_Elo is only for standard chess.*level 4(?s:.*)bestmove [a-h][12]", said)


def test_the_commands_take_a_variant():
    smothered = "6rk/6pp/8/8/8/8/8/K7/N w - - 0 1"
    assert (
        zeitnot("bestmove", smothered, "--variant", "crazyhouse", "--depth", "2").stdout == "N@f7\n"
    )
    assert (
        "N@f7#" in zeitnot("analyse", smothered, "--variant", "Crazyhouse", "--depth", "2").stdout
    )
    assert zeitnot("perft", "startpos", "4", "--variant", "racingKings").stdout == "296242\n"
    peer = f"{shlex.quote(sys.executable)} -m engine.uci"
    assert "agree" in zeitnot("perft", smothered, "2", "--variant", "zh", "--against", peer).stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--evaluation", "classical"], "the classical evaluation is only for standard chess"),
        (["--network", str(SHIPPED_NETWORK)], "is for standard chess, not Horde"),
    ],
)
def test_a_command_refuses_what_the_variant_would_ignore(options, cause):
    ran = zeitnot("bestmove", "startpos", "--variant", "horde", *options)
    assert (ran.returncode, cause in ran.stderr) == (2, True)
