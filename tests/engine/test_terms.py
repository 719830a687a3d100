"""Each term does what its description says, with the shipped weights."""

import json
from functools import cache
from itertools import pairwise
from pathlib import Path

import chess
import numpy as np
import pytest

import bot.web
from engine import Engine, Weights, explain
from engine.eval.terms import all_terms
from tests.engine.helpers import board_after, random_game

TERMS = {term.id: term for term in all_terms()}
HOME = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w"
CASTLED = "r2q1rk1/ppp2ppp/2n5/8/8/2N5/PPP2PPP/R2Q1RK1 w"
PAWNS = "6k1/pp3ppp/8/8/8/8/PP3PPP/6K1 w"
ROOKS = "r5k1/pp3ppp/8/8/8/8/PP3PPP/R5K1 w"
PASSER = "5bk1/6pp/8/1P6/8/8/6PP/5BK1 w"

# A position, and two edits of it. By the term's description, the second is better for White.
# "a3f3" moves a piece, "-b7" removes one and "Nf3" adds one.
PAIRS = {
    "pawn_value": (PAWNS, "-a2", ""),
    "knight_value": (HOME, "-b1", ""),
    "bishop_value": (HOME, "-c1", ""),
    "rook_value": (HOME, "-a1", ""),
    "queen_value": (HOME, "-d1", ""),
    "bishop_pair": (HOME, "Nc1", ""),
    "knight_imbalance": (PAWNS, "Nc3 bc8", "Nc3 bc8 Pd4 pd5 Pe5 pe6"),
    "rook_imbalance": (PAWNS, "Rc1 bc8", "Rc1 bc8 -a2 -a7 -b2 -b7"),
    "knight_placement": (HOME, "b1a3", "g1f3"),
    "bishop_placement": (HOME, "e2e4", "e2e4 f1c4"),
    "rook_placement": (CASTLED, "", "f1e1"),
    "queen_placement": (HOME, "e2e4 d1h5", "e2e4 d1e2"),
    "knight_mobility": (PAWNS, "Nd4 pd7 pg6", "Nd4"),
    "bishop_mobility": (HOME, "", "e2e4"),
    "rook_mobility": (ROOKS, "", "a1d1"),
    "queen_mobility": (HOME, "", "e2e3"),
    "outpost": (PAWNS, "Nd5 Pe4 pc7", "Nd5 Pe4"),
    "minor_behind_pawn": (PAWNS, "Nc3 Pd4", "Nc3 Pc4"),
    "bad_bishop": (PAWNS, "Bd2 Pd4 pd5 Pe3", "Be2 Pd4 pd5 Pe3"),
    "long_diagonal": (PAWNS, "g2g3 Bg2 Pf3", "g2g3 Bg2"),
    "rook_open_file": (ROOKS, "", "a1d1"),
    "rook_half_open_file": (ROOKS, "a1d1 pd6 Pd4", "a1d1 pd6 Pe4"),
    "rook_seventh_rank": (ROOKS, "a1d6", "a1d7"),
    "pawn_placement": (HOME, "a2a4", "e2e4"),
    "isolated_pawn": (PAWNS, "Pd4", "Pd4 b2c3 a2b2"),
    "doubled_pawn": (PAWNS, "g2f3", "g2g3"),
    "backward_pawn": (PAWNS, "Pe4 Pd3 pc5 pe5", "Pe4 Pd3 pc5 pe5 b2c3"),
    "pawn_phalanx": (PAWNS, "Pd4 Pe3", "Pd4 Pe4"),
    "pawn_chain": (PAWNS, "Pd3 Pe5", "Pd4 Pe5"),
    "candidate_passer": (PAWNS, "Pc4 -b2", "Pc4 b2b4"),
    "passed_pawn": (PASSER, "", "b5b6"),
    "passer_blocked": (PASSER, "nb6", "nh6"),
    "passer_held_up": (PASSER, "nd7", "nh6"),
    "passer_free_path": (PASSER, "f8d6", "f8e7"),
    "rook_behind_passer": (PASSER, "Ra1", "Rb1"),
    "king_placement": (CASTLED, "g1e2", ""),
    "pawn_shelter": (CASTLED, "g2g4", ""),
    "king_open_file": (CASTLED, "-g2", "-b2"),
    "pawn_storm": (CASTLED, "h2g3 h7h3", "h2g3 h7h6"),
    "blocked_storm": (CASTLED, "h7h3", "h7h6"),
    "king_defenders": (CASTLED, "c3a4", "c3e2"),
    "king_attackers": (CASTLED, "d1h5", "d1h5 c3g5 Bd3"),
    "king_zone_pressure": (CASTLED, "", "c3g5"),
    "weak_king_squares": (CASTLED, "d1h5 nf6", "d1h5 nb6"),
    "safe_check": (ROOKS, "Nc3", "Nd5"),
    "covered_check": (CASTLED, "", "c3e4"),
    "king_exposure": (CASTLED, "f2a3 g2b3", ""),
    "hanging_piece": (ROOKS, "a1d1 nd5 pe6", "a1d1 nd5 pd6"),
    "pawn_threat": (PAWNS, "nd5 pe6 Pe3", "nd5 pe6 Pe4"),
    "minor_threat": (PAWNS, "rd5 pe6 Nd2", "rd5 pe6 Nc3"),
    "rook_threat": (ROOKS, "qd8", "qd8 a1d1"),
    "pawn_push_threat": (PAWNS, "nd5 Pd3", "nd5 Pe3"),
    "queen_harassment": (PAWNS, "qd5 Nh1", "qd5 Nb1"),
    "double_attack": (PAWNS, "nc5 ne6 Pd4", "nc5 ne5 Pd4"),
    "centre_control": (HOME, "g1h3", "g1f3"),
    "space": (HOME, "", "d2d4 e2e4"),
    "restriction": (ROOKS, "a8d8", "a8d8 Pc4"),
    "king_activity": (PAWNS, "", "g1e4"),
    "king_escorts_passer": (PASSER, "", "g1c4"),
    "king_stops_passer": (PASSER, "g8c7", ""),
    "king_near_pawns": (PAWNS, "", "g1d4"),
    "unstoppable_passer": (PASSER, "-f8 -f1 g8d8", "-f8 -f1"),
    "king_and_pawn_win": ("8/4k3/8/4K3/4P3/8/8/8 w", "", "e4e3"),
    "bare_king": ("8/8/3k4/8/8/8/8/R3K3 w", "ph7", ""),
    "bare_king_edge": ("8/8/3k4/8/8/8/8/R3K3 w", "", "d6d8"),
    "bare_king_corner": ("7k/8/8/8/8/8/8/1B1NK3 w", "", "h8a8"),
    "bare_king_approach": ("8/8/3k4/8/8/8/8/R3K3 w", "", "e1d4"),
    "king_and_pawn_draw": ("8/4k3/8/4K3/4P3/8/8/8 w", "", "e4e3"),
    "wrong_rook_pawn": ("7k/8/8/7P/8/3B4/8/4K3 w", "", "d3e3"),
    "no_mating_force": ("7k/8/8/8/8/8/8/1N2K1N1 w", "", "Bg1"),
    "no_pawns": ("2b4k/8/8/8/8/8/8/R3K3 w", "", "Pe2 pe7"),
    "opposite_bishops": ("4k3/4b2p/8/8/8/3B4/P6P/4K3 w", "", "d3e3"),
    "few_pawns": (ROOKS, "-a2 -b2 -f2 -a7 -b7 -f7 -g7", "-g7"),
}


@cache
def explainer():
    return Engine(hash_mb=1)


def rows_of(board):
    return {row.id: row for row in explainer().explain(board, search=False).terms}


def score_after(fen, edits, term):
    board = board_after(fen)
    for edit in edits.split():
        square = chess.parse_square(edit[-2:])
        if len(edit) == 4:
            board.set_piece_at(square, board.remove_piece_at(chess.parse_square(edit[:2])))
        else:
            board.set_piece_at(square, None if edit[0] == "-" else chess.Piece.from_symbol(edit[0]))
    board.castling_rights = 0
    row = rows_of(board).get(term)
    return row.score if row else 0


def entries(term, phase):
    return np.array(getattr(Weights.load(), phase))[TERMS[term].weights]


def piece_square_table(term, phase):
    """By rank and file."""
    return entries(term, phase).reshape(8, 8)


@pytest.mark.parametrize("term", TERMS)
def test_a_term_prefers_the_position_that_its_description_does(term):
    fen, worse, better = PAIRS[term]
    assert score_after(fen, worse, term) < score_after(fen, better, term)


@pytest.mark.parametrize("phase", ["mg", "eg"])
def test_pieces_have_the_values_that_players_are_taught(phase):
    (pawn,) = entries("pawn_value", phase)
    ranges = {"knight": (3, 3.5), "bishop": (3, 3.5), "rook": (4.7, 5.5), "queen": (9, 10.5)}
    for piece, (least, most) in ranges.items():
        (value,) = entries(f"{piece}_value", phase)
        assert least <= value / pawn <= most
        assert least <= value / 100 <= most


@pytest.mark.parametrize("phase", ["mg", "eg"])
@pytest.mark.parametrize("term", [term.id for term in all_terms() if term.is_piece_square_table])
def test_a_piece_square_table_is_mirrored_smooth_and_centred(term, phase):
    squares = (
        piece_square_table(term, phase)[1:7]
        if term == "pawn_placement"
        else piece_square_table(term, phase)
    )
    assert (squares == squares[:, ::-1]).all()
    assert max(abs(np.diff(squares, axis=axis)).max() for axis in (0, 1)) <= 25
    assert abs(squares.mean()) <= 0.5


@pytest.mark.parametrize(
    ("term", "phase"),
    [
        ("knight_placement", "mg"),
        ("knight_placement", "eg"),
        ("bishop_placement", "mg"),
        ("bishop_placement", "eg"),
        ("queen_placement", "eg"),
        ("king_activity", "eg"),
    ],
)
def test_a_piece_that_belongs_in_the_centre_gains_with_each_step_towards_it(term, phase):
    squares = piece_square_table(term, phase)
    assert (np.diff(squares[:4, :4], axis=0) >= 0).all()
    assert (np.diff(squares[:, :4], axis=1) >= 0).all()
    assert (np.diff(squares[4:, :4], axis=0) <= 0).all()
    assert squares[3:5, 3:5].max() == squares.max() > squares[:, 0].max()


@pytest.mark.parametrize("phase", ["mg", "eg"])
def test_on_any_rank_a_knight_does_least_on_the_rim(phase):
    squares = piece_square_table("knight_placement", phase)
    assert (squares[:, 0] < squares[:, 1:7].min(axis=1)).all()


@pytest.mark.parametrize("phase", ["mg", "eg"])
def test_a_bishop_on_the_rim_is_worse_than_on_any_other_square(phase):
    squares = piece_square_table("bishop_placement", phase)
    assert max(squares[[0, 7]].max(), squares[:, [0, 7]].max()) < squares[1:7, 1:7].min()


def test_the_queen_gains_nothing_by_leaving_home_while_the_board_is_full():
    squares = piece_square_table("queen_placement", "mg")
    assert squares[2:].max() < squares[:2].min()


def test_no_pawn_shelters_its_king_as_well_as_one_right_in_front():
    for by_gap in entries("pawn_shelter", "mg").reshape(6, -1):
        assert by_gap[1] > np.delete(by_gap, 1).max()


@pytest.mark.parametrize("phase", ["mg", "eg"])
def test_more_squares_and_more_ranks_are_worth_more(phase):
    for piece in ("knight", "bishop", "rook", "queen"):
        assert all(less < more for less, more in pairwise(entries(f"{piece}_mobility", phase)))
    passed = entries("passed_pawn", phase)[:7]
    assert all(less < more for less, more in pairwise(passed))
    for hindrance in ("passer_blocked", "passer_held_up"):
        assert (passed + entries(hindrance, phase)[:7] >= 0).all()


def test_every_bonus_is_a_bonus_and_every_penalty_a_penalty():
    for term in all_terms():
        sign = {"+": 1, "-": -1, "": 0}[term.sign]
        assert (sign * np.append(entries(term.id, "mg"), entries(term.id, "eg")) >= 0).all()


def test_the_kings_safety_fades_with_the_pieces():
    for seed in range(4):
        for board in random_game(seed, 80):
            ending = chess.Board(None)
            ending.set_piece_map(board.piece_map(mask=board.kings | board.pawns))
            ending.turn = board.turn
            assert not any(row.score for row in rows_of(ending).values() if row.group == "king")


EXAMPLES = json.loads((Path(bot.web.__file__).parent / "static/explain/examples.json").read_text())


def group_sum(rows, group):
    return sum(row.score for row in rows.values() if row.group == group)


def material_lesson(rows, board):
    assert [row for row in rows if row.endswith("_value")] == ["knight_value", "bishop_value"]
    assert rows["bishop_pair"].score > 20
    assert group_sum(rows, "material") > 20


def pieces_lesson(rows, board):
    assert rows["outpost"].score > 0
    assert rows["outpost"].squares == ("d5",)
    assert rows["bad_bishop"].score > 0
    assert rows["bad_bishop"].squares == ("e7",)


def pawns_lesson(rows, board):
    assert rows["isolated_pawn"].score < 0
    assert rows["isolated_pawn"].squares == ("d4",)
    assert group_sum(rows, "pieces") > 0


def king_lesson(rows, board):
    assert rows["pawn_shelter"].score > 0
    board.push_san("Qd2")
    assert group_sum(rows_of(board), "king") > group_sum(rows, "king") > 0


def threats_lesson(rows, board):
    assert 150 < group_sum(rows, "material") < 300
    assert {"c4", "e4"} <= set(rows["hanging_piece"].squares)
    assert -250 < group_sum(rows, "threats") < -50
    assert explain(board).search.verdict == "the position is equal"


def space_lesson(rows, board):
    assert rows["space"].score > 0
    board.push_san("c5")
    assert group_sum(rows_of(board), "space") < group_sum(rows, "space")


def endgame_lesson(rows, board):
    assert all(row.score == row.eg for row in rows.values())
    assert not any(row.score for row in rows.values() if row.group == "king")
    assert rows["king_near_pawns"].score > 0
    assert max(rows.values(), key=lambda row: row.score).id == "king_activity"


def tactics_lesson(rows, board):
    assert rows["rook_value"].score + rows["knight_value"].score < -500
    assert explain(board).search.verdict == "White mates in 2"


LESSONS = {
    "Material": material_lesson,
    "Pieces": pieces_lesson,
    "Pawns": pawns_lesson,
    "King": king_lesson,
    "Threats": threats_lesson,
    "Space": space_lesson,
    "Endgame": endgame_lesson,
    "Tactics": tactics_lesson,
}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["title"])
def test_the_rows_of_an_example_bear_out_its_lesson(example):
    board = chess.Board(example["fen"])
    rows = rows_of(board)
    assert rows[example["row"]].score
    LESSONS[example["title"]](rows, board)
