"""The variants' rules in the kernel, against python-chess and the sandbox's endings."""

import random
from collections import Counter

import chess
import chess.pgn
import chess.variant
import pytest

from bot.sandbox.endings import automatic_ending
from engine import Engine, Limits, PositionError, check_position, parse_fen
from engine.board.encoding import decode_move, encode_game, encode_position
from engine.board.perft import perft
from engine.kernel.board import variant as kernel_variant
from engine.kernel.board.types import DRAWN, LOST, UNDECIDED, WON
from engine.native.builds import VARIANT_NAMES
from engine.native.loader import kernel_for
from engine.variants import VARIANTS, variant_named, variant_of
from tests.engine.helpers import OTHER_VARIANTS, random_variant_game

LICHESS_KEYS = [
    "antichess",
    "atomic",
    "crazyhouse",
    "horde",
    "kingOfTheHill",
    "racingKings",
    "threeCheck",
]
RESULTS = {WON: "1-0", DRAWN: "1/2-1/2", LOST: "0-1"}


def rules_for(board):
    return kernel_for(board.uci_variant).Rules(encode_position(board))


def codes_by_move(rules):
    codes = rules.moves()
    by_move = {decode_move(code, False): code for code in codes}
    assert len(by_move) == len(codes)
    return by_move


@pytest.fixture(scope="module")
def outcome_of():
    engine = Engine(hash_mb=1)

    def outcome_of(board):
        engine.prepare_for(variant_of(board))
        worker = engine.search_threads.workers[0]
        worker.set_game(encode_game(board))
        return worker.outcome()

    return outcome_of


def outcome_on_lichess(board):
    status, winner = automatic_ending(board) or (None, None)
    # The kernel sees this draw one ply later, as a stalemate.
    if board.uci_variant == "horde" and board.turn == chess.BLACK and status == "draw":
        status = None
    if not status:
        return DRAWN if board.is_repetition() or board.is_fifty_moves() else UNDECIDED
    return DRAWN if winner is None else WON if winner == board.turn else LOST


def test_the_three_lists_of_variants_agree():
    numbers = [value for name, value in vars(kernel_variant).items() if name.isupper()]
    assert list(VARIANTS) == list(VARIANT_NAMES)
    assert numbers[: len(VARIANTS)] == list(range(len(VARIANTS)))
    assert [variant_named(key).name for key in LICHESS_KEYS] == OTHER_VARIANTS


@pytest.mark.parametrize("variant", OTHER_VARIANTS)
def test_moves_keys_and_endings_agree_over_random_games(variant, outcome_of):
    keys_by_position, outcomes = {}, Counter()
    for seed in range(14):
        rules = codes = None
        for board in random_variant_game(variant, seed):
            if rules is None:
                rules = rules_for(board)
            else:
                rules.make_move(codes[board.peek()])
            codes = codes_by_move(rules)
            assert set(codes) == set(board.legal_moves), board.fen()
            assert rules.key() == rules_for(board).key(), board.fen()
            assert keys_by_position.setdefault(board.epd(), rules.key()) == rules.key()
            outcomes[outcome := outcome_of(board)] += 1
            assert outcome == outcome_on_lichess(board), board.fen()
    assert len(set(keys_by_position.values())) == len(keys_by_position)
    assert outcomes[WON] + outcomes[LOST]


@pytest.mark.parametrize("variant", OTHER_VARIANTS)
def test_the_validator_accepts_exactly_the_generated_moves(variant):
    for seed in range(3):
        for board in random_variant_game(variant, seed, 160):
            moves = list(board.legal_moves)
            is_special = any(
                m.promotion or board.is_castling(m) or board.is_en_passant(m) for m in moves
            )
            if moves and board.ply() % (3 if is_special or board.is_check() else 20) == 0:
                rules = rules_for(board)
                assert list(filter(rules.is_legal, range(1 << 16))) == sorted(rules.moves()), (
                    board.fen()
                )


def scattered_board(variant, rng):
    """A few pieces anywhere, often with pawns that block each other. It may be impossible."""
    board = VARIANTS[variant].board(None)
    board.turn = rng.random() < 0.5
    for square in rng.sample(range(8, 48), rng.choice([0, 0, 1, 2])):
        board.set_piece_at(square, chess.Piece.from_symbol("P"))
        board.set_piece_at(square + 8, chess.Piece.from_symbol("p"))
    kings = {"antichess": "", "horde": "k"}.get(variant, "Kk")
    others = rng.choices(rng.choice(["Bb", "BbNn", "PNBRQpnbrq"]), k=rng.choice([0, 1, 2, 2, 3, 9]))
    for symbol in [*others, *kings]:
        board.set_piece_at(rng.randrange(64), chess.Piece.from_symbol(symbol))
    return board


@pytest.mark.parametrize("variant", OTHER_VARIANTS)
def test_scattered_pieces_are_refused_or_have_the_right_moves_and_outcome(variant, outcome_of):
    rng, met = random.Random(1), Counter()
    for _ in range(1500):
        board = scattered_board(variant, rng)
        try:
            check_position(board)
        except PositionError:
            continue
        assert set(codes_by_move(rules_for(board))) == set(board.legal_moves), board.fen()
        # No game goes on to the move of a king that is on the hill.
        has_moved_on = variant == "kingofthehill" and board.is_variant_win()
        if all(board.occupied_co) and not has_moved_on:
            met[outcome := outcome_of(board)] += 1
            assert outcome == outcome_on_lichess(board), board.fen()
    assert met[UNDECIDED] > 100
    assert len(met) > 1 or variant == "crazyhouse"


@pytest.mark.parametrize(
    ("variant", "fen"),
    [
        ("antichess", "1n6/P1P5/8/3pP3/8/8/8/K6K w - d6"),
        ("atomic", "r3k2r/8/8/8/8/8/5n2/R3K1NR b KQkq -"),  # An explosion takes a castling rook.
        ("atomic", "8/8/8/8/8/8/3k4/R3K2q w Q -"),  # The kings touch, so it may be no check.
        ("atomic", "8/8/8/8/8/8/4k3/r3K2R w K -"),  # The castled rook shields the king.
        ("atomic", "8/8/8/8/8/8/4k3/R3K2q w Q -"),
        ("atomic", "8/8/8/1k6/2KpP3/8/8/8 b - e3"),
        ("atomic", "4r3/8/8/8/8/3n4/1k2B3/4K2R w K -"),
        ("crazyhouse", "4k3/1P6/8/8/8/8/6q~1/4K2R[PNBRp] w K -"),
        ("crazyhouse", "4k3/8/8/8/4n3/8/8/4K2R~[rrrr] w K -"),
        ("horde", "4k3/8/8/8/8/1p6/8/P1P4P w - -"),
        ("racingkings", "8/1k4K1/8/8/8/8/qr4RQ/8 w - -"),
        ("3check", "r3k3/8/8/8/8/8/8/4K2R w Kq - 1+2"),
    ],
)
def test_perft_of_awkward_positions_has_python_chess_counts(variant, fen):
    def count(board, depth):
        if depth == 1:
            return board.legal_moves.count()
        total = 0
        for move in list(board.legal_moves):
            board.push(move)
            total += count(board, depth - 1)
            board.pop()
        return total

    board, depth = parse_fen(fen, variant=variant).board, 2 if variant == "crazyhouse" else 3
    assert perft(board, depth) == count(board, depth) > 0


@pytest.mark.parametrize(
    ("variant", "fen", "at_least"),
    [
        ("horde", "QQQQQQnk/Q5pp/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/QQQQQQQQ w - -", 240),
        ("crazyhouse", "Q~Q~Q~Q~Q~Q~nk/Q~5pp/Q~7/Q~7/Q~7/Q~6Q~/Q6Q~/K7[PNBRQ] w - -", 390),
    ],
)
def test_the_most_crowded_positions_fit_the_arrays(variant, fen, at_least):
    board = parse_fen(fen, variant=variant).board
    assert len(codes_by_move(rules_for(board))) == board.legal_moves.count() >= at_least
    assert board.is_legal(Engine(hash_mb=1).search(board, Limits(nodes=20_000)).move)


@pytest.mark.parametrize("key", LICHESS_KEYS)
def test_real_games_replay_to_the_result_that_lichess_gave(outside_data, outcome_of, key):
    ended_on_the_board = 0
    with outside_data(f"variants/{key}.pgn").open() as file:
        while game := chess.pgn.read_game(file):
            board, moves, result = game.board(), game.mainline_moves(), game.headers["Result"]
            # In the oldest games the horde is Black, so they are replayed with the colours swapped.
            if key == "horde" and board.king(chess.WHITE) is not None:
                board, result = board.mirror(), "-".join(reversed(result.split("-")))
                moves = [
                    chess.Move(m.from_square ^ 56, m.to_square ^ 56, m.promotion) for m in moves
                ]
            rules = rules_for(board)
            for move in moves:
                assert automatic_ending(board) is None, board.fen()
                rules.make_move(codes_by_move(rules)[move])
                board.push(move)
            assert rules.key() == rules_for(board).key()
            outcome = outcome_of(board)
            assert outcome == outcome_on_lichess(board), board.fen()
            if outcome != UNDECIDED and automatic_ending(board):
                ended_on_the_board += 1
                assert result == RESULTS[outcome if board.turn else -outcome], board.fen()
    assert ended_on_the_board > 15
