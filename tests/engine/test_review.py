"""The review of a game: its judgements, its reasons, and that what it says is true."""

import dataclasses
import functools
import io
import random

import chess
import chess.pgn
import pytest

import engine
from engine.coach import advice, scale
from engine.coach.game_scores import ScoredLine
from engine.coach.reasons import find_reason
from engine.kernel.board.types import MATE
from lab.coach.sentence_claims import FalseClaimError, check_purpose, check_review, check_threat

OPERA = (
    "e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5+ Nbd7"
    " O-O-O Rd8 Rxd7 Rxd7 Rd1 Qe6 Bxd7+ Nxd7 Qb8+ Nxb8 Rd8#"
)


def after(moves, fen=chess.STARTING_FEN, chess960=False):
    board = chess.Board(fen, chess960=chess960)
    for san in moves.split():
        board.push_san(san)
    return board


def last_move(moves, fen=chess.STARTING_FEN):
    board = after(moves, fen)
    (reviewed,) = engine.review(board, last=1).moves
    board.pop()
    if reviewed.text:
        check_review(board, reviewed)
    return reviewed


@pytest.fixture(scope="module")
def opera():
    return engine.review(after(OPERA))


def test_morphys_sacrifices_are_no_errors_and_the_dukes_pawn_move_is_the_turning_point(opera):
    by_label = {move.label: move for move in opera.moves}
    assert {"10. Nxb5", "13. Rxd7", "15. Bxd7+", "16. Qb8+"} <= by_label.keys()
    assert opera.turning_point.san == "b5"
    assert opera.turning_point in opera.moments
    assert 2 <= len(opera.moments) <= 3
    assert opera.accuracy(chess.WHITE) > opera.accuracy(chess.BLACK) + 5


def test_a_weakness_that_the_move_itself_makes_is_named_without_the_replies():
    # The lines are given, since the engine's own in so quiet a position change with every version.
    opening = "e4 e5 Nf3 Nc6 Bc4 Bc5 d3 d6"
    better, played = (
        tuple(after(f"{opening} {move} Nf6 h3 h6 Nc3 a6 a4 O-O Be3 Be6").move_stack[8:])
        for move in ("O-O", "Ke2")
    )
    lines = ScoredLine(20, better), played[0], ScoredLine(90, played[1:])
    reason = find_reason(engine.Engine(1), after(opening), *lines)
    assert reason.text == "Now White's king on e2 can no longer castle."


def test_the_chances_after_one_move_are_those_before_the_next(opera):
    assert [move.ply for move in opera.moves] == list(range(1, 34))
    for one, following in zip(opera.moves, opera.moves[1:], strict=False):
        assert one.chances_after == pytest.approx(100 - following.chances_before)
        assert one.chances_after <= one.chances_before
        assert bool(one.best) == bool(one.judgement)
    assert opera.moves[-1].mate_in == 0


def test_a_game_and_a_board_get_the_same_review_and_the_tags_give_the_ratings():
    board = after("e4 e5 Qh5 Nc6 Bc4 Nf6 Qxf7#")
    game = chess.pgn.Game.from_board(board)
    shares = []
    assert engine.review(game, on_progress=shares.append) == engine.review(board)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    game.headers["BlackElo"] = "2950"
    strong, weak = engine.review(game).moves[5], engine.review(game, rating=600).moves[5]
    assert (strong.rating, weak.rating) == (2400, 600)
    assert strong.found_by > weak.found_by
    assert strong.played_by < weak.played_by


@pytest.mark.parametrize(
    ("best_cp", "played_cp", "judgement"),
    [
        (0, -54, None),
        (0, -55, "inaccuracy"),
        (0, -111, "mistake"),
        (0, -169, "blunder"),
        (1200, 900, None),
        (MATE - 3, MATE - 9, None),
        (MATE - 3, 1100, "inaccuracy"),
        (MATE - 3, 800, "mistake"),
        (MATE - 3, 650, "blunder"),
        (MATE - 3, 2 - MATE, "blunder"),
        (-800, 2 - MATE, "mistake"),
        (8 - MATE, 2 - MATE, None),
    ],
)
def test_judgements_are_on_lichesss_scale(best_cp, played_cp, judgement):
    assert scale.judge(best_cp, played_cp) == judgement


def test_accuracy_is_full_without_a_loss_and_one_blunder_costs_much():
    level = [50.0] * 41
    assert scale.accuracy(level, dict.fromkeys(range(0, 40, 2), 0)) == pytest.approx(100)
    losses = dict.fromkeys(range(0, 40, 2), 0) | {20: 45}
    assert 40 < scale.accuracy(level[:21] + [5.0] * 20, losses) < 75


@pytest.mark.parametrize(
    ("motif", "fen", "moves", "words"),
    [
        (
            "mate",
            chess.STARTING_FEN,
            "e4 e5 Qh5 Nc6 Bc4 Nf6",
            "This allows mate with 4. Qxf7#. The queen on f7 is defended by the bishop on c4.",
        ),
        (
            "hanging_piece",
            chess.STARTING_FEN,
            "e4 e5 Nf3 Qg5",
            "The queen has no defender on g5: 3. Nxg5 wins the queen.",
        ),
        (
            "fork",
            "r3k3/pp3ppp/3b4/3N4/8/8/PP3PPP/R5K1 b - - 0 20",
            "Bf8",
            "21. Nc7+, which forks the king on e8 and the rook on a8",
        ),
        (
            "pin",
            "1n1qk3/pp3ppp/8/8/8/8/PP1N1PPP/3R1RK1 b - - 0 20",
            "Qe7",
            "21. Rfe1, which pins the queen on e7 to the king on e8",
        ),
        (
            "skewer",
            "8/7r/4k3/8/8/8/6PP/R5K1 b - - 0 40",
            "Ke7",
            "41. Ra7+, which skewers the king on e7 and the rook on h7",
        ),
        (
            "discovered_attack",
            chess.STARTING_FEN,
            "e4 e5 Nf3 Nf6 Nxe5 Nxe4 Qe2 Nf6",
            "5. Nc6+, which uncovers a check from the queen on e2",
        ),
        (
            "trapped_piece",
            "5rk1/5ppp/p4n2/1pp5/8/1B3P2/PPP3PP/4R1K1 w - - 0 20",
            "Kf2",
            "20... c4, which traps the bishop on b3",
        ),
        (
            "back_rank_mate",
            "3r2k1/5ppp/8/8/8/8/5PPP/4R1K1 b - - 0 30",
            "Rd2",
            "mate with 31. Re8#. The king on g8 is shut in on the back rank.",
        ),
        (
            "smothered_mate",
            chess.STARTING_FEN,
            "e4 c6 d4 d5 Nc3 dxe4 Nxe4 Nd7 Qe2 Ngf6",
            "The pawn on e7 is pinned to the king on e8.",
        ),
        (
            "removed_defender",
            "r4rk1/pp3ppp/5n2/3b2B1/8/8/PP3PPP/3R1RK1 b - - 0 20",
            "a6",
            "21. Bxf6, which removes the knight on f6, the defender of the bishop on d5",
        ),
        ("promotion", "8/8/2k5/6P1/8/8/p7/K7 b - - 0 50", "Kb5", "promotes the pawn from g5"),
    ],
)
def test_a_reason_names_the_motif_with_its_pieces_and_squares(motif, fen, moves, words):
    reviewed = last_move(moves, fen)
    assert reviewed.judgement
    assert motif in reviewed.motifs
    assert words in reviewed.text


@pytest.mark.parametrize(
    ("fen", "moves", "words"),
    [
        (chess.STARTING_FEN, "e4 e5 Qh5 Nc6 Bc4 Nf6 Qf3", "This misses mate with 4. Qxf7#."),
        (chess.STARTING_FEN, "e4 e5 Nf3 Nc6 Bb5 a6 Bxc6 Nf6", "which takes back the bishop on c6."),
        ("7k/8/8/8/8/8/5Q2/K7 w - - 0 60", "Qf7", "This is stalemate."),
        ("8/5k2/8/3r4/8/8/P2R1K2/8 w - - 0 40", "Rd4", "The rook has no defender on d4"),
        ("8/5pk1/6p1/P2r3p/8/6P1/4RPKP/8 b - - 0 40", "Rd2", "Rxd2"),
        (
            chess.STARTING_FEN,
            "e4 e5 Nf3 Nc6 Bc4 Nf6 Ng5 d5 exd5 Nxd5 Nxf7 Qe7",
            "The queen on d8 was needed to defend the knight on d5",
        ),
    ],
)
def test_other_reasons(fen, moves, words):
    assert words in last_move(moves, fen).text


def test_a_gambit_is_not_called_the_loss_of_a_pawn_that_could_be_taken_back():
    assert "wins a pawn" not in (last_move("e4 e5 d4").text or "")


def test_a_mate_that_cannot_be_stopped_is_shown_without_a_judgement():
    reviewed = last_move("Kg8", "7k/R7/1R6/8/8/8/8/K7 b - - 0 50")
    assert (reviewed.judgement, reviewed.best, reviewed.motifs) == (None, None, ("mate",))
    assert reviewed.text == "In a lost position, this allows mate with 51. Rb8#."


def test_a_rook_that_has_to_take_the_queen_is_not_called_hanging():
    reviewed = last_move("Rxf8", "r4Q1k/pp4pp/2p1P3/3n2q1/8/1P5P/P2P1RP1/2R3K1 b - - 4 28")
    assert reviewed.motifs == ("mate", "back_rank_mate")


def game_between_people(seed, plies):
    rng = random.Random(seed)
    board = chess.Board.from_chess960_pos(rng.randrange(960)) if seed % 3 == 0 else chess.Board()
    player = engine.Engine(1, seed=seed)
    while not board.is_game_over() and board.ply() < plies:
        board.push(player.search(board, engine.Limits(nodes=1, rating=700 + 100 * seed)).move)
    return board


@pytest.mark.parametrize("seed", range(4))
def test_every_move_and_claim_in_a_review_is_true_on_the_board(seed):
    board = game_between_people(seed, plies=70)
    replay, review = board.root(), engine.review(board)
    for reviewed in review.moves:
        if reviewed.text:
            check_review(replay, reviewed)
        replay.push(reviewed.move)
    assert sum(bool(move.reason) for move in review.moves) >= 3


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("Nc7+", "Nf6+"),
        ("21.", "22."),
        ("rook on a8", "rook on b8"),
        ("king on e8", "queen on e8"),
        ("forks", "skewers"),
        ("wins a rook", "wins the queen"),
        ("allows", "misses"),
        ("forks", "frightens"),
    ],
)
def test_the_check_of_claims_notices_a_false_one(true, false):
    fen = "r3k3/pp3ppp/3b4/3N4/8/8/PP3PPP/R5K1 b - - 0 20"
    reviewed = fork_review(fen)
    assert true in reviewed.reason
    with pytest.raises(FalseClaimError):
        check_review(
            chess.Board(fen),
            dataclasses.replace(reviewed, reason=reviewed.reason.replace(true, false)),
        )


@functools.cache
def fork_review(fen):
    return last_move("Bf8", fen)


@pytest.mark.parametrize(
    ("moves", "words"),
    [
        ("e4 e5 Bc4 Nc6 Qh5", "3. Qh5 threatens mate with 4. Qxf7#"),
        ("e4 e5 Bc4 Nc6 Qh5 g6", "3... g6 meets the threat of 4. Qxf7#"),
        ("e4 e5 Nf3 Nc6 Bb5 a6 Bxc6 dxc6", "4... dxc6 takes back the bishop on c6"),
        ("d4 d5 Nf3", "2. Nf3 develops the knight"),
        ("e4 e5 Nf3 Qg5 Nxg5", "3. Nxg5 takes the undefended queen on g5."),
    ],
)
def test_the_purpose_of_a_move(moves, words):
    board = after(moves)
    purpose = advice.last_moves_purpose(engine.Engine(), board)
    assert purpose.text.startswith(words)
    board.pop()
    check_purpose(board, purpose)


@pytest.mark.slow
def test_advice_along_a_game_is_true_on_the_board():
    board = game_between_people(5, plies=48)
    while len(board.move_stack) > 8:
        if threat := advice.threat(engine.Engine(), board):
            check_threat(board, threat)
        purpose = advice.last_moves_purpose(engine.Engine(), board)
        board.pop()
        check_purpose(board, purpose)
        for _ in range(4):
            board.pop()


def test_one_move_into_a_mate_in_two_the_position_is_not_called_equal():
    purpose = advice.last_moves_purpose(engine.Engine(), after(OPERA.rsplit(maxsplit=2)[0]))
    assert purpose.text == "16. Qb8+ forces mate: 16... Nxb8 17. Rd8#."
    assert purpose.verdict == "White has a forced mate"


def test_a_game_without_moves_has_an_empty_review():
    review = engine.review(chess.Board())
    assert (review.moves, review.moments, review.accuracy(chess.WHITE)) == ((), (), None)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("1. e4", "expected a chess.pgn.Game or a chess.Board, not str"),
        (after("e4 --"), "Black's move 1: 0000 is not a legal move"),
        (after("Nf3 Nf6 Ng1 Ng8 " * 301), "longer than the limit of 600 moves"),
        (chess.pgn.read_game(io.StringIO("1. e4 e4")), "the game was not read whole"),
        (chess.Board("8/8/8/8/8/8/8/K7 w - - 0 1"), "king"),
    ],
    ids=["text", "null move", "too long", "read with errors", "impossible"],
)
def test_what_cannot_be_reviewed_is_refused_with_its_cause(game, message):
    with pytest.raises(engine.InputError, match=message):
        engine.review(game)
