"""Checks a clause of the coach's about one move or one position, with python-chess alone.

Each rule has a pattern and a test. A clause that fits no pattern is false, so that new words
cannot go unchecked.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import chess
from chess import Board, SquareSet

PIECE = r"(?:the |undefended |\w+'s )+(pawn|knight|bishop|rook|queen|king) on ([a-h][1-8])"
SQUARE = "[a-h][1-8]"
VALUES = {"pawn": 1, "knight": 3, "bishop": 3, "rook": 5, "queen": 9, "king": 100}


class Scene(NamedTuple):
    """A clause is about `move`, or about the position after it."""

    before: Board
    move: chess.Move
    after: Board
    # These are the moves that follow in the coach's line.
    rest: tuple[chess.Move, ...] = ()


def squares_in(text: str) -> list[chess.Square]:
    return [chess.parse_square(name) for name in re.findall(rf"\b{SQUARE}\b", text)]


def pieces_stand(board: Board, text: str) -> bool:
    """Whether each piece that is named with a square is there, and has the owner that is named."""
    for found in re.finditer(PIECE, text):
        piece = board.piece_at(chess.parse_square(found[2]))
        if not piece or chess.piece_name(piece.piece_type) != found[1]:
            return False
        if f"{chess.COLOR_NAMES[not piece.color].title()}'s" in found[0]:
            return False
    return True


def _attacks(board: Board, attacker: chess.Square, targets: list[chess.Square]) -> bool:
    enemies = board.occupied_co[not board.color_at(attacker)]
    return all(target in board.attacks(attacker) & enemies for target in targets)


def _slider_behind(board: Board, front: chess.Square, back: chess.Square) -> SquareSet:
    """Return the enemies that attack `front`, and would attack `back` without it."""
    enemy, without = not board.color_at(front), board.occupied & ~chess.BB_SQUARES[front]
    return board.attackers(enemy, back, without) - board.attackers(enemy, back)


def _is_pin(board: Board, front: chess.Square, back: chess.Square) -> bool:
    is_greater = _value(board, back) > _value(board, front)
    return (
        is_greater
        and board.color_at(front) == board.color_at(back)
        and bool(_slider_behind(board, front, back))
    )


def _value(board: Board, square: chess.Square) -> int:
    return VALUES[chess.piece_name(board.piece_type_at(square) or chess.PAWN)]


def _uncovers(scene: Scene, slider: chess.Square, target: chess.Square | None) -> bool:
    if target is None:
        return False
    return target in scene.after.attacks(slider) - scene.before.attacks(slider)


def _is_trapped(board: Board, square: chess.Square) -> bool:
    for move in board.generate_legal_moves(chess.BB_SQUARES[square]):
        fled = board.copy(stack=False)
        fled.push(move)
        if not fled.is_attacked_by(fled.turn, move.to_square):
            return False
    return board.is_attacked_by(not board.turn, square)


def _draws_away(scene: Scene, guard: chess.Square, guarded: chess.Square) -> bool:
    if not scene.rest or scene.rest[0].from_square != guard:
        return False
    drawn = scene.after.copy(stack=False)
    drawn.push(scene.rest[0])
    return guarded in scene.before.attacks(guard) - drawn.attacks(scene.rest[0].to_square)


def _threatens_mate(board: Board, square: chess.Square) -> bool:
    passed = board.copy(stack=False)
    passed.push(chess.Move.null())
    for move in list(passed.generate_legal_moves(to_mask=chess.BB_SQUARES[square])):
        passed.push(move)
        if passed.is_checkmate():
            return True
        passed.pop()
    return False


def _reach(board: Board, square: chess.Square) -> int:
    return len(board.attacks(square) - board.occupied_co[bool(board.color_at(square))])


def _from_centre(square: chess.Square) -> int:
    return min(chess.square_distance(square, each) for each in SquareSet(chess.BB_CENTER))


Test = Callable[[Scene, list[chess.Square], str], object]

# These name pieces where they stand before the move.
_DEEDS_BEFORE: dict[str, Test] = {
    r"takes the undefended \w+ on ..": lambda s, at, _: (
        s.move.to_square == at[0] and not s.after.is_attacked_by(s.after.turn, at[0])
    ),
    rf"(takes|wins) {PIECE}": lambda s, at, _: s.move.to_square == at[0],
    rf"takes back {PIECE}": lambda s, at, _: s.move.to_square == at[0] == s.before.peek().to_square,
    "takes the pawn en passant": lambda s, *_: s.before.is_en_passant(s.move),
    rf"removes {PIECE}, the defender of .*": lambda s, at, _: (
        s.move.to_square == at[0] and at[1] in s.before.attacks(at[0])
    ),
    rf"draws {PIECE} away from the defence of .*": lambda s, at, _: _draws_away(s, *at),
    rf"moves {PIECE} out of attack": lambda s, at, _: (
        s.move.from_square == at[0] and s.before.is_attacked_by(s.after.turn, at[0])
    ),
    "gets out of check": lambda s, *_: s.before.is_check(),
}
_DEEDS_AFTER: dict[str, Test] = {
    r"(forks|attacks both) .* and .*": lambda s, at, _: (
        len(set(at)) > 1 and _attacks(s.after, s.move.to_square, at)
    ),
    rf"attacks {PIECE} while it is pinned to {PIECE}": lambda s, at, _: (
        _attacks(s.after, s.move.to_square, at[:1]) and _is_pin(s.after, *at)
    ),
    r"(attacks|challenges) the .*": lambda s, at, _: _attacks(s.after, s.move.to_square, at),
    rf"skewers {PIECE} and {PIECE}": lambda s, at, _: (
        s.move.to_square in _slider_behind(s.after, *at)
        and _value(s.after, at[0]) >= _value(s.after, at[1])
    ),
    rf"pins {PIECE} to {PIECE}": lambda s, at, _: (
        _is_pin(s.after, *at) and s.move.to_square in _slider_behind(s.after, *at)
    ),
    rf"works because {PIECE} is pinned to {PIECE}": lambda s, at, _: _is_pin(s.after, *at),
    rf"uncovers an attack by {PIECE} on {PIECE}": lambda s, at, _: _uncovers(s, *at),
    rf"uncovers a check from {PIECE}": lambda s, at, _: _uncovers(
        s, at[0], s.after.king(s.after.turn)
    ),
    rf"gives double check with {PIECE}": lambda s, at, _: (
        set(s.after.checkers()) == {at[0], s.move.to_square}
    ),
    rf"traps {PIECE}": lambda s, at, _: _is_trapped(s.after, at[0]),
    rf"threatens mate on {SQUARE}": lambda s, at, _: _threatens_mate(s.after, at[0]),
    rf"promotes the pawn( from {SQUARE})?": lambda s, *_: s.move.promotion,
    "gives check": lambda s, *_: s.after.is_check(),
    "is checkmate": lambda s, *_: s.after.is_checkmate(),
    "is stalemate": lambda s, *_: s.after.is_stalemate(),
    "leaves too little to mate with": lambda s, *_: s.after.is_insufficient_material(),
    "draws by repetition": lambda s, *_: s.after.is_repetition(3),
    "draws by the fifty-move rule": lambda s, *_: s.after.is_fifty_moves(),
    r"castles on the \w+": lambda s, _, text: (
        s.before.is_castling(s.move)
        and s.before.is_kingside_castling(s.move) == ("kingside" in text)
    ),
    r"develops the (knight|bishop)": lambda s, _, text: (
        text.endswith(chess.piece_name(s.after.piece_type_at(s.move.to_square) or 1))
        and s.move.from_square in SquareSet(chess.BB_BACKRANKS)
    ),
    r"(controls|supports|defends) .*": lambda s, at, _: all(
        each in s.after.attacks(s.move.to_square) for each in at
    ),
    "brings the king nearer to the centre": lambda s, *_: (
        s.after.king(s.before.turn) == s.move.to_square
        and _from_centre(s.move.to_square) < _from_centre(s.move.from_square)
    ),
    r"puts the rook on the (half-)?open .-file": lambda s, _, text: (
        _pawns_on(s.after, text[-6]) == ({s.after.turn} if "half" in text else set())
    ),
    r"gives the \w+ more squares": lambda s, *_: (
        _reach(s.after, s.move.to_square) > _reach(s.before, s.move.from_square)
    ),
    rf"makes room for {PIECE}": lambda s, at, _: _reach(s.after, at[0]) > _reach(s.before, at[0]),
}


def deed_holds(scene: Scene, text: str) -> bool:
    if text.startswith("means that "):
        return state_holds(scene.after, text.removeprefix("means that "))
    for board, rules in ((scene.before, _DEEDS_BEFORE), (scene.after, _DEEDS_AFTER)):
        for pattern, test in rules.items():
            if re.fullmatch(pattern, text):
                return pieces_stand(board, text) and bool(test(scene, squares_in(text), text))
    return False


def _pawns_on(board: Board, file: str) -> set[chess.Color]:
    mask = chess.BB_FILES[chess.FILE_NAMES.index(file)]
    return {color for color in chess.COLORS if board.pieces(chess.PAWN, color) & mask}


def _pawns_near(board: Board, square: chess.Square, color: chess.Color) -> list[tuple[int, int]]:
    """Return the pawns on this file and the two beside it, as files aside and ranks ahead."""
    forward = 1 if board.color_at(square) == chess.WHITE else -1
    file, rank = chess.square_file(square), chess.square_rank(square)
    steps = (
        (abs(chess.square_file(pawn) - file), forward * (chess.square_rank(pawn) - rank))
        for pawn in board.pieces(chess.PAWN, color)
    )
    return [(aside, ahead) for aside, ahead in steps if aside <= 1]


def _is_outpost(board: Board, square: chess.Square, side: chess.Color) -> bool:
    can_be_chased = any(
        aside and ahead > 0 for aside, ahead in _pawns_near(board, square, not side)
    )
    return (1, -1) in _pawns_near(board, square, side) and not can_be_chased


def _exits(board: Board, king: chess.Square) -> SquareSet:
    return board.attacks(king) - board.occupied_co[bool(board.color_at(king))]


StateTest = Callable[[Board, list[chess.Square], chess.Color, str], object]

# The colour is that of the first side that the clause names.
_STATES: dict[str, StateTest] = {
    r"\w+ has an isolated pawn on ..": lambda b, at, side, _: (
        at[0] in b.pieces(chess.PAWN, side)
        and not any(aside for aside, _ in _pawns_near(b, at[0], side))
    ),
    r"\w+ has a backward pawn on ..": lambda b, at, side, _: (
        at[0] in b.pieces(chess.PAWN, side)
        and all(ahead > 0 for aside, ahead in _pawns_near(b, at[0], side) if aside)
    ),
    r"\w+ has doubled pawns on the .-file": lambda b, _, side, text: (
        len(b.pieces(chess.PAWN, side) & chess.BB_FILES[chess.FILE_NAMES.index(text[-6])]) > 1
    ),
    r"\w+ has a passed pawn on ..": lambda b, at, side, _: (
        at[0] in b.pieces(chess.PAWN, side)
        and all(ahead <= 0 for _, ahead in _pawns_near(b, at[0], not side))
    ),
    r"\w+'s (knight|bishop) has an outpost on ..": lambda b, at, side, text: (
        b.color_at(at[0]) == side
        and chess.piece_name(b.piece_type_at(at[0]) or 1) in text
        and _is_outpost(b, at[0], side)
    ),
    rf"{PIECE} has an open file": lambda b, at, *_: not _pawns_on(b, chess.square_name(at[0])[0]),
    rf"{PIECE} has reached the seventh rank": lambda b, at, side, _: (
        chess.square_rank(at[0]) == (6 if side else 1)
    ),
    r"only \w+ has the bishop pair": lambda b, _, side, __: (
        len(b.pieces(chess.BISHOP, side)) > 1 >= len(b.pieces(chess.BISHOP, not side))
    ),
    rf"{PIECE} is at the edge of the board": lambda b, at, *_: chess.square_file(at[0]) in (0, 7),
    rf"{PIECE} is shut in": lambda b, at, *_: _reach(b, at[0]) <= 2,
    rf".* bear down on {PIECE}": lambda b, at, side, _: all(
        b.color_at(each) != side and b.attacks(each) & b.attacks(at[-1]) for each in at[:-1]
    ),
    rf"{PIECE} can no longer castle": lambda b, _, side, __: not b.has_castling_rights(side),
    rf"{PIECE} has no pawn on its file": lambda b, at, side, _: (
        side not in _pawns_on(b, chess.square_name(at[0])[0])
    ),
    r"\w+ has yet to develop .*": lambda b, at, side, _: all(
        b.color_at(each) == side and chess.square_rank(each) == (0 if side else 7) for each in at
    ),
    r"\w+ holds the centre with pawns on .*": lambda b, at, side, _: SquareSet(at).issubset(
        b.pieces(chess.PAWN, side) & chess.BB_CENTER
    ),
    rf"{PIECE} is nearer to the centre than {PIECE}": lambda b, at, *_: (
        _from_centre(at[0]) < _from_centre(at[1])
    ),
    rf"{PIECE} is pinned to {PIECE}": lambda b, at, *_: _is_pin(b, *at),
    r"the pawn ending is (won|lost)": lambda b, *_: b.occupied == b.pawns | b.kings,
    rf"{PIECE} is smothered by its own pieces": lambda b, at, *_: (
        b.is_checkmate() and not _exits(b, at[0])
    ),
    rf"{PIECE} is shut in on the back rank": lambda b, at, *_: (
        b.is_checkmate() and not _exits(b, at[0]) - chess.BB_BACKRANKS
    ),
    rf"{PIECE} is defended by {PIECE}": lambda b, at, *_: (
        b.color_at(at[0]) == b.color_at(at[1])
        and at[1] in b.attackers(not b.turn, at[0], b.occupied & ~b.pieces_mask(chess.KING, b.turn))
    ),
}


def state_holds(board: Board, text: str) -> bool:
    side = re.findall("White|Black", text)[:1] == ["White"]
    for pattern, test in _STATES.items():
        if re.fullmatch(pattern, text):
            return pieces_stand(board, text) and bool(test(board, squares_in(text), side, text))
    return False
