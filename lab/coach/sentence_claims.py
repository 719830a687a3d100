"""Reads the coach's sentences back, plays their moves, and checks each claim on the board."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import chess
from chess import Board, Move

from engine import Engine, Limits, ReviewedMove
from engine.coach.advice import Purpose
from lab.coach.board_claims import (
    PIECE,
    VALUES,
    Scene,
    deed_holds,
    pieces_stand,
    squares_in,
    state_holds,
)

SAN = r"(?:O-O(?:-O)?|[KQRBN]?[a-h]?[1-8]?x?[a-h][1-8](?:=[QRBN])?)[+#]?"
LINE = rf"\d+\.(?:\.\.)? {SAN}(?: (?:\d+\. )?{SAN})*"
SPOILS = r"gets a new queen|wins (?:material|the exchange|(?:(?! on | because | after )[a-z ,])+)"
PROOF_NODES = 3_000_000
_COUNTS = {"a": 1, "the": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}


class FalseClaimError(Exception):
    pass


def _require(holds: object, text: str) -> None:
    if not holds:
        raise FalseClaimError(text)


def _moves(board: Board, line: str) -> list[Move]:
    """The line must be legal, and have the right numbers and signs for checks."""
    replay = board.copy(stack=False)
    try:
        moves = [replay.push_san(word) for word in line.split() if not word[0].isdigit()]
    except ValueError:
        raise FalseClaimError(f"{line} is illegal in {board.fen()}") from None
    _require(board.variation_san(moves) == line, line)
    return moves


def _after(board: Board, moves: Sequence[Move]) -> Board:
    board = board.copy()
    for move in moves:
        board.push(move)
    return board


def _scene(board: Board, moves: Sequence[Move], whole: Sequence[Move]) -> Scene:
    return Scene(
        _after(board, moves[:-1]), moves[-1], _after(board, moves), tuple(whole[len(moves) :])
    )


def _starts(board: Board) -> Iterator[Board]:
    """Material may be counted from here, or from before the captures that have just been made."""
    yield (board := board.copy())
    while board.move_stack:
        move = board.pop()
        if not board.is_capture(move) and not move.promotion:
            return
        yield board


def _men(board: Board, color: chess.Color) -> Counter[str]:
    return Counter(
        chess.piece_name(p.piece_type) for p in board.piece_map().values() if p.color == color
    )


def _named(text: str) -> Counter[str]:
    return Counter(
        {name: _COUNTS[count] for count, name in re.findall(rf"(\w+) ({'|'.join(VALUES)})", text)}
    )


def _worth(men: Counter[str]) -> int:
    return sum(VALUES[name] * count for name, count in men.items())


def _spoils_hold(board: Board, whole: Sequence[Move], text: str) -> bool:
    end, winner = _after(board, whole), board.turn
    won, _, given = text.replace("the exchange", "a rook for a knight").partition(" for ")
    for start in _starts(board):
        ours, theirs = (_worth(_men(end, c)) - _worth(_men(start, c)) for c in (winner, not winner))
        if text == "gets a new queen":
            holds = _men(end, winner)["queen"] > _men(start, winner)["queen"]
        elif text == "wins material":
            holds = ours > theirs
        else:
            is_taken = _named(won) <= _men(start, not winner) - _men(end, not winner)
            holds = is_taken and 0 < ours - theirs == _worth(_named(won)) - _worth(_named(given))
        if holds:
            return True
    return False


def _can_force_mate(board: Board, moves: int) -> bool:
    """The engine proves a mate of up to three moves. A longer one is only searched again."""
    found = Engine(hash_mb=16).search(
        board, Limits(mate=moves if moves <= 3 else None, nodes=PROOF_NODES)
    )
    return 0 < (found.mate_in or 0) <= moves


def _check_phrase(board: Board, text: str, whole: Sequence[Move] | None) -> None:
    """Check what follows `allows`, `misses` or `threatens`. `whole` is the line behind it."""
    found = re.fullmatch(rf"(?P<kind>[a-z\d ,:]*?)(?P<line>{LINE})(?:, (?P<rest>.*))?", text)
    _require(found, text)
    assert found
    moves, kind, rest = _moves(board, found["line"]), found["kind"], found["rest"]
    _require(
        whole is None
        or list(whole[: len(moves)]) == moves
        or "which" in text
        or "perpetual" in kind,
        text,
    )
    scene = _scene(board, moves, whole or moves)
    if mate := re.fullmatch(r"mate (?:with|in (\d+)(?::|, starting with)) ", kind):
        length = int(mate[1] or 1)
        is_shown = "starting" in kind or (
            scene.after.is_checkmate() and len(moves) == 2 * length - 1
        )
        _require(is_shown and not rest and (length == 1 or _can_force_mate(board, length)), text)
    elif kind == "a perpetual check: ":
        checks = (_after(board, moves[:end]).is_check() for end in range(1, len(moves) + 1, 2))
        _require(all(checks) and scene.after.is_repetition(2) and not rest, text)
    elif not kind and rest.startswith("after which "):
        _require(state_holds(scene.after, rest.removeprefix("after which ")), text)
    else:
        _require(not kind and rest.startswith("which "), text)
        _check_clauses(board, scene, rest.removeprefix("which "), whole)


def _check_clauses(board: Board, scene: Scene, text: str, whole: Sequence[Move] | None) -> None:
    if found := re.fullmatch(
        rf"(?:(?P<deed>.*), and )?(?P<spoils>{SPOILS})(?P<why> because .*)?", text
    ):
        deed = f"works{found['why']}" if found["why"] else found["deed"]
        _require(whole is None or _spoils_hold(board, whole, found["spoils"]), text)
    else:
        deed = text
    is_about_the_reply = whole is None and (deed or "").startswith("draws the")
    _require(not deed or is_about_the_reply or deed_holds(scene, deed), text)


def _check_plain_capture(scene: Scene, why: str, capture: Move) -> None:
    before, board, square = scene.before, scene.after, capture.to_square
    named, taken = squares_in(why), _after(board, [capture])
    if re.fullmatch(rf"the \w+ has no defender on ..|this leaves {PIECE} undefended", why):
        holds = named == [square] and not taken.is_attacked_by(taken.turn, square)
    elif re.fullmatch(rf"{PIECE} can be taken by {PIECE}|this leaves .* attacked by {PIECE}", why):
        holds = named == [square, capture.from_square]
    elif re.fullmatch(rf"{PIECE} was shielding {PIECE} from {PIECE}", why):
        holds = named == [scene.move.from_square, square, capture.from_square]
        holds, board = holds and named[0] in chess.SquareSet.between(*named[1:]), before
    elif re.fullmatch(rf"{PIECE} was needed to defend {PIECE}", why):
        guards = before.attackers(
            before.turn, square, before.occupied & ~chess.BB_SQUARES[capture.from_square]
        )
        holds, board = named == [scene.move.from_square, square] and named[0] in guards, before
    else:
        holds = bool(re.fullmatch(rf"{PIECE} is not defended well enough", why)) and named == [
            square
        ]
    _require(holds and pieces_stand(board, why), why)


def _check_afterword(board: Board, text: str, whole: Sequence[Move]) -> None:
    def at(line: str) -> Sequence[Move]:
        """Return the moves of `whole` that come before this line, by its first number."""
        number = re.match(r"(\d+)(\.+)", line)
        assert number
        return whole[: 2 * int(number[1]) - 2 + (number[2] != ".") - board.ply()]

    if found := re.fullmatch(rf"If ({LINE}), then ({LINE})(?: (.*))?", text):
        moves = [*at(found[1]), *_moves(_after(board, at(found[1])), found[1])]
        moves += _moves(_after(board, moves), found[2])
        if not found[3]:
            _require(_after(board, moves).is_checkmate(), text)
        else:
            is_whole = re.fullmatch(SPOILS, found[3])
            _check_clauses(
                board, _scene(board, moves, moves), found[3], moves if is_whole else None
            )
    elif found := re.fullmatch(rf"({LINE}) (works because .*)", text):
        moves = [*at(found[1]), *_moves(_after(board, at(found[1])), found[1])]
        _require(deed_holds(_scene(board, moves, whole), found[2]), text)
    else:
        _require(state_holds(_after(board, whole), text[0].lower() + text[1:]), text)


def check_review(before: Board, reviewed: ReviewedMove) -> None:
    """`before` has the game up to the move. Raises `FalseClaimError`."""
    scene = Scene(before, reviewed.move, _after(before, [reviewed.move]))
    lines = {"allows": (scene.after, reviewed.refutation), "misses": (before, reviewed.best_line)}
    sentences = re.split(r"(?<!\d\.)(?<!\.\.\.)(?<=\.) |(?<=[a-h][1-8]\.) ", reviewed.text or "")
    _require(len(sentences) <= 2 and all(each.endswith(".") for each in sentences), str(sentences))
    board, whole = lines["allows"]
    for text in (sentence[:-1] for sentence in sentences):
        subject = "(?:In a lost position, this|This|It also)(?: still| again)?"
        if found := re.fullmatch(rf"{subject} (allows|misses) (.*)", text):
            board, whole = lines[found[1]]
            _check_phrase(board, found[2], whole)
        elif found := re.fullmatch(rf"Better was ({LINE})", text):
            _require(_moves(before, found[1])[0] == reviewed.best_line[0] != reviewed.move, text)
        elif found := re.fullmatch(r"Now (.*)", text):
            _require(state_holds(scene.after, found[1]), text)
        elif found := re.fullmatch(rf"After ({LINE}), (.*)", text):
            _require(
                state_holds(_after(scene.after, _moves(scene.after, found[1])), found[2]), text
            )
        elif found := re.fullmatch(rf"(Th.*): ({LINE}) ({SPOILS})", text):
            moves = _moves(scene.after, found[2])
            _check_plain_capture(scene, "t" + found[1][1:], moves[0])
            _require(_spoils_hold(scene.after, moves, found[3]), text)
        elif text == "This goes into a lost pawn ending":
            _require(state_holds(scene.after, "the pawn ending is lost"), text)
        elif text.startswith("This "):
            _require(deed_holds(scene, text.removeprefix("This ")), text)
        else:
            _check_afterword(board, text, whole)


def check_threat(board: Board, phrase: str) -> None:
    """Only the moves and the motif can be checked, since the line behind a threat is not given."""
    _check_phrase(_after(board, [Move.null()]).copy(stack=False), phrase, None)


def check_purpose(before: Board, purpose: Purpose) -> None:
    (move,) = _moves(before, purpose.label)
    scene = _scene(before, [move], [move])
    _moves(scene.after, purpose.expected)
    for deed in purpose.deeds:
        if found := re.fullmatch(rf"meets the threat of ({LINE})", deed):
            _moves(_after(before, [Move.null()]), found[1])
        elif found := re.fullmatch(rf"forces mate: ({LINE})", deed):
            _require(_after(scene.after, _moves(scene.after, found[1])).is_checkmate(), deed)
        elif found := re.fullmatch(rf"({SPOILS}) after ({LINE})", deed):
            _require(_spoils_hold(before, [move, *_moves(scene.after, found[2])], found[1]), deed)
        elif deed.startswith("prepares "):
            _check_phrase(scene.after, deed.removeprefix("prepares "), None)
        elif deed.startswith("threatens ") and not deed.startswith("threatens mate on"):
            check_threat(scene.after, deed.removeprefix("threatens "))
        else:
            _check_clauses(before, scene, deed, None)
