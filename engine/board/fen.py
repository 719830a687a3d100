"""Reads FENs as people paste them, and keeps impossible positions away from the kernel."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import chess

from engine.errors import PositionError

# The EPD standard's limit for a line.
MAX_FEN_LENGTH = 4096
OPENING = re.compile(r"^\W*(?:position\s+)?(?:fen\b)?\W*", re.IGNORECASE)
CLOSING = " \"'`\u2019\u201d],."
# Without a semicolon to show that the line is EPD, a move or a mistyped number is no opcode.
OPCODE = re.compile(r"(?!moves?$)[A-Za-z].*")
BARE_OPCODE = re.compile(r"(?!moves?$)(?:[A-Za-z]{2,}|[cvD][0-9])")
QUOTED_OPERAND = re.compile(r'(?<!FEN)\s"(?:\\.|[^"\\])*"(?=\s*[;"])')
COUNTER_OPERATION = re.compile(r"[\s;](hmvc|fmvn)\s+([0-9]{1,6})\b")
# Lichess writes a FEN's spaces as underscores in a URL, and word processors lengthen its dashes.
RESPELLING = str.maketrans("_\u2013\u2014\u2212", " ---")


class ParsedFen(NamedTuple):
    board: chess.Board
    # What was dropped or assumed, for the user to read.
    notices: tuple[str, ...]


def check_position(board: chess.Board) -> None:
    """Raise `PositionError` unless the engine can play from this board."""
    if not isinstance(board, chess.Board):
        raise PositionError(f"expected a chess.Board, not {type(board).__name__}")
    if board.uci_variant != "chess":
        raise PositionError(f"the engine plays chess and Chess960, not {board.uci_variant}")
    white, black = board.occupied_co[chess.WHITE], board.occupied_co[chess.BLACK]
    by_type = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
    count = board.occupied.bit_count()
    covers_once = (
        sum(by_type) == board.occupied
        and sum(bitboard.bit_count() for bitboard in by_type) == count
    )
    if white & black or white | black != board.occupied or not covers_once or board.occupied >> 64:
        raise PositionError("the board's bitboards contradict each other")
    if causes := list(_impossibilities(board)):
        raise PositionError(f"impossible position: {'; '.join(causes)}")


def _impossibilities(board: chess.Board) -> Iterator[str]:
    """Yield each fault. This is less strict than python-chess, to allow composed positions."""
    for colour, name in ((chess.WHITE, "White"), (chess.BLACK, "Black")):
        pieces = board.occupied_co[colour]
        if (kings := (pieces & board.kings).bit_count()) != 1:
            yield f"{name} has {kings} kings" if kings else f"{name} has no king"
        if pieces.bit_count() > 16:
            yield f"{name} has too many pieces ({pieces.bit_count()}, and the most is 16)"
        if (pawns := (pieces & board.pawns).bit_count()) > 8:
            yield f"{name} has too many pawns ({pawns}, and the most is 8)"
    if board.pawns & chess.BB_BACKRANKS:
        yield "a pawn stands on the first or last rank"
    if board.was_into_check():
        yield "the side not to move is in check"
    if board.checkers_mask().bit_count() > 2:
        yield "more than two pieces give check"


def parse_fen(text: str, *, chess960: bool | None = None) -> ParsedFen:
    """Read a FEN, an EPD line or `startpos`, or raise `PositionError`.

    With `chess960` left out, the board is Chess960 if its castling rights make sense only so.
    Rights written as file letters mean Chess960, unless `chess960` is false and they are ordinary.
    """
    placement, side, castling, en_passant, *rest = _split_fields(text)
    board = chess.Board(None)
    _check_placement(placement)
    board.set_board_fen(placement)
    if side.lower() not in ("w", "b"):
        raise PositionError(f"malformed FEN: the side to move must be w or b, not {side!r}")
    board.turn = side.lower() == "w"
    _set_counters(board, rest, text)
    check_position(board)
    notices = [*_set_castling(board, castling, chess960), *_set_en_passant(board, en_passant)]
    return ParsedFen(board, tuple(notices))


def _split_fields(text: str) -> list[str]:
    if len(text) > MAX_FEN_LENGTH:
        raise PositionError(f"malformed FEN: it is longer than {MAX_FEN_LENGTH} characters")
    spaced = " ".join(text.partition(";")[0].translate(RESPELLING).split())
    bare = OPENING.sub("", spaced).rstrip(CLOSING)
    fields = re.sub(r" ?/ ?", "/", chess.STARTING_FEN if bare == "startpos" else bare).split()
    if not fields:
        raise PositionError("malformed FEN: it is empty")
    if len(fields) == 1:
        _check_placement(fields[0])
        raise PositionError("malformed FEN: the side to move is missing: add w or b")
    return fields + ["-"] * (4 - len(fields))


def _check_placement(placement: str) -> None:
    ranks = placement.split("/")
    if len(ranks) != 8:
        raise PositionError(f"malformed FEN: the board needs 8 ranks, and has {len(ranks)}")
    for number, rank in zip(range(8, 0, -1), ranks, strict=True):
        if stray := re.search(r"[^1-8pnbrqkPNBRQK]|\d\d", rank):
            raise PositionError(f"malformed FEN: unexpected {stray[0]!r} in rank {number}")
        width = sum(int(symbol) if symbol.isdigit() else 1 for symbol in rank)
        if width != 8:
            raise PositionError(f"malformed FEN: rank {number} has {width} squares, not 8")


def _set_counters(board: chess.Board, fields: list[str], text: str) -> None:
    """Read the counters from the FEN's last `fields`, or from EPD operations in `text`."""
    opcode = OPCODE if ";" in text else BARE_OPCODE
    counters = list(takewhile(lambda field: not opcode.fullmatch(field), fields))
    for name, counter in zip(("halfmove clock", "move number"), counters, strict=False):
        if not re.fullmatch(r"[0-9]{1,6}", counter):
            raise PositionError(f"malformed FEN: the {name} must be a number, not {counter!r}")
    if len(counters) > 2:
        raise PositionError(f"malformed FEN: {' '.join(fields[2:])[:40]!r} follows its last field")
    numbers = dict(COUNTER_OPERATION.findall(QUOTED_OPERAND.sub("", f"{text};")))
    numbers.update(zip(("hmvc", "fmvn"), counters, strict=False))
    board.halfmove_clock = int(numbers.get("hmvc", 0))
    board.fullmove_number = max(int(numbers.get("fmvn", 1)), 1)


def _set_castling(board: chess.Board, field: str, chess960: bool | None) -> list[str]:
    if not re.fullmatch(r"-|[KQA-Hkqa-h]{1,4}", field):
        raise PositionError(f"malformed FEN: {field!r} is not a castling field, such as KQkq or -")
    rights = field.strip("-")

    def rooks_by_right(as_chess960: bool) -> dict[str, chess.Bitboard]:
        board.chess960 = as_chess960
        rooks = {}
        for right in rights:
            board.set_castling_fen(right)
            rooks[right] = board.clean_castling_rights()
        return rooks

    notices = []
    if set(rights) - set("KQkq"):
        chess960 = chess960 is not False or rooks_by_right(True) != rooks_by_right(False)
    elif chess960 is None:
        chess960 = all(rooks_by_right(True).values()) and not all(rooks_by_right(False).values())
        if chess960:
            notices.append(f"read as Chess960, since only there can {field} be castling rights")
    rooks = rooks_by_right(chess960)
    board.castling_rights = sum(set(rooks.values()))
    board.castling_rights = board.clean_castling_rights()
    if dropped := "".join(right for right in rooks if not rooks[right] & board.castling_rights):
        notices.append(f"dropped the castling rights {dropped}: king or rook is not in place")
    return notices


def _set_en_passant(board: chess.Board, field: str) -> list[str]:
    if field == "-":
        return []
    if field.lower() not in chess.SQUARE_NAMES:
        raise PositionError(f"malformed FEN: {field!r} is not an en passant square, nor -")
    board.ep_square = chess.parse_square(field.lower())
    if not board.status() & chess.STATUS_INVALID_EP_SQUARE:
        return []
    board.ep_square = None
    return [f"dropped the en passant square {field}: no pawn can just have passed it"]
