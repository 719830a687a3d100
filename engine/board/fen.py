"""Reads FENs as people paste them, in Lichess's and python-chess's forms for each variant."""

import re
from itertools import takewhile
from typing import NamedTuple

import chess
import chess.variant

from engine.board.validation import castling_rule, check_position, usual_castling_rights
from engine.errors import PositionError
from engine.variants import CRAZYHOUSE, THREE_CHECK, Variant, variant_named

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
# python-chess writes the pockets in brackets, and Lichess as a ninth rank, which may be empty.
POCKETS = re.compile(r"((?:[^/]*/){7} ?[^/ \[]+)(?: ?\[([^\]]*)\]|/(\S*))")
PROMOTION_MARK = re.compile(r"(?<=[nbrqNBRQ])~")
# Lichess ends with the checks given. python-chess has those that remain, before the clocks.
CHECKS = re.compile(r"(\+?)([0-9]{1,6})\+([0-9]{1,6})")


class ParsedFen(NamedTuple):
    board: chess.Board
    # What was dropped or assumed, for the user to read.
    notices: tuple[str, ...]


def parse_fen(text: str, *, chess960: bool | None = None, variant: str = "chess") -> ParsedFen:
    """Read a FEN, an EPD line or `startpos`, or raise `PositionError`.

    With `chess960` left out, the board is Chess960 if its castling rights make sense only so.
    Rights written as file letters mean Chess960, unless `chess960` is false and they are ordinary.
    `variant` is python-chess's or Lichess's name for one, and chooses the board's class.
    """
    rules = variant_named(variant)
    board = rules.board(None)
    fen = _take_pockets(board, _bare_fen(text, rules))
    placement, side, castling, en_passant, *rest = _split_fields(fen)
    is_crazyhouse = rules is CRAZYHOUSE
    _check_placement(PROMOTION_MARK.sub("", placement) if is_crazyhouse else placement)
    chess.BaseBoard.set_board_fen(board, placement)
    if side.lower() not in ("w", "b"):
        raise PositionError(f"malformed FEN: the side to move must be w or b, not {side!r}")
    board.turn = side.lower() == "w"
    _set_counters(board, _take_checks(board, rest), text)
    check_position(board)
    notices = [
        *_set_castling(board, castling, chess960, rules),
        *_set_en_passant(board, en_passant),
    ]
    return ParsedFen(board, tuple(notices))


def _bare_fen(text: str, variant: Variant) -> str:
    if len(text) > MAX_FEN_LENGTH:
        raise PositionError(f"malformed FEN: it is longer than {MAX_FEN_LENGTH} characters")
    spaced = " ".join(text.partition(";")[0].translate(RESPELLING).split())
    bare = OPENING.sub("", spaced).rstrip(CLOSING)
    return variant.board.starting_fen if bare == "startpos" else bare


def _take_pockets(board: chess.Board, fen: str) -> str:
    """Fill the board's pockets, and return the FEN without them."""
    found = POCKETS.match(fen)
    if not found or not isinstance(board, chess.variant.CrazyhouseBoard):
        # Any other ninth rank is more likely a mistake in the board.
        if found and re.fullmatch("[pnbrqPNBRQ-]{0,7}", found[2] or found[3] or ""):
            raise _of_another_variant("pockets", CRAZYHOUSE)
        return fen
    pockets = (found[2] or found[3] or "").strip(" -")
    if stray := re.search("[^pnbrqPNBRQ]", pockets):
        raise PositionError(f"malformed FEN: unexpected {stray[0]!r} in the pockets")
    for symbol in pockets:
        board.pockets[symbol.isupper()].add(chess.Piece.from_symbol(symbol).piece_type)
    return f"{found[1]} {fen[found.end() :]}"


def _take_checks(board: chess.Board, fields: list[str]) -> list[str]:
    """Set the board's remaining checks, and return the FEN's last fields without them."""
    place = sum(1 for _ in takewhile(str.isdigit, fields[:2]))
    if not (found := CHECKS.fullmatch("".join(fields[place : place + 1]))):
        return fields
    if not isinstance(board, chess.variant.ThreeCheckBoard):
        raise _of_another_variant("a count of checks", THREE_CHECK)
    for colour, count in ((chess.WHITE, int(found[2])), (chess.BLACK, int(found[3]))):
        board.remaining_checks[colour] = 3 - count if found[1] else count
    return fields[:place] + fields[place + 1 :]


def _of_another_variant(what: str, variant: Variant) -> PositionError:
    return PositionError(f"malformed FEN: it has {what}, which only {variant.title} has")


def _split_fields(fen: str) -> list[str]:
    fields = re.sub(r" ?/ ?", "/", fen).split()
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


def _set_castling(
    board: chess.Board, field: str, chess960: bool | None, variant: Variant
) -> list[str]:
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
    if not variant.is_standard:
        chess960 = bool(chess960)
    elif set(rights) - set("KQkq"):
        chess960 = chess960 is not False or rooks_by_right(True) != rooks_by_right(False)
    elif chess960 is None:
        chess960 = all(rooks_by_right(True).values()) and not all(rooks_by_right(False).values())
        if chess960:
            notices.append(f"read as Chess960, since only there can {field} be castling rights")
    rooks = rooks_by_right(chess960)
    board.castling_rights = sum(set(rooks.values()))
    board.castling_rights = board.clean_castling_rights()
    if not variant.is_standard:
        board.castling_rights &= usual_castling_rights(board, variant)
    if dropped := "".join(right for right in rooks if not rooks[right] & board.castling_rights):
        cause = "king or rook is not in place" if variant.is_standard else castling_rule(variant)
        notices.append(f"dropped the castling rights {dropped}: {cause}")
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
