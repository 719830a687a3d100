"""Looks moves up in books and tablebases, in a thread, so that a slow disk holds up no game."""

import asyncio
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import chess
import structlog

import engine
from bot.config.books import PolyglotSettings
from bot.policy.online_moves import TablebaseMoves
from engine import Book, BookRules, Tablebases

log = structlog.get_logger()

LONGEST_LOOK_S = 0.25
# This is past the book's deepest line, so that the book itself decides where it ends.
SHIPPED_BOOK_MOVES = 20


class Books:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "book")
        self._shipped = _open_shipped()

    async def users_move(
        self, board: chess.Board, books: Sequence[Book], settings: PolyglotSettings
    ) -> chess.Move | None:
        if not books:
            return None
        keys = ("selection", "min_weight", "normalization", "max_depth")
        rules: dict[str, Any] = {key: getattr(settings, key) for key in keys}
        return await self._look_up(board, books, BookRules(**rules))

    async def shipped_move(self, board: chess.Board) -> chess.Move | None:
        rules = BookRules(max_depth=SHIPPED_BOOK_MOVES)
        return await self._look_up(board, self._shipped, rules)

    async def table_moves(
        self, board: chess.Board, tablebases: Tablebases, seconds: float
    ) -> TablebaseMoves | None:
        """Return the root moves for an external engine. The built-in one probes by itself."""
        if board.occupied.bit_count() > tablebases.max_pieces:
            return None
        # The probe gives up early enough for what it has found by then to arrive in time.
        loop, give_up_at = asyncio.get_running_loop(), time.monotonic() + seconds / 2
        probing = loop.run_in_executor(
            self._thread, tablebases.probe, board.copy(), lambda: time.monotonic() < give_up_at
        )
        try:
            async with asyncio.timeout(seconds):
                probe = await probing
        except TimeoutError:
            log.warning("the tablebases are too slow to read")
            return None
        return TablebaseMoves(tuple(probe.moves), probe.wdl) if probe else None

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def _look_up(
        self, board: chess.Board, books: Sequence[Book], rules: BookRules
    ) -> chess.Move | None:
        if not books or len(board.move_stack) >= 2 * rules.max_depth:
            return None
        loop = asyncio.get_running_loop()
        looking = loop.run_in_executor(self._thread, _first_move, board.copy(), books, rules)
        try:
            async with asyncio.timeout(LONGEST_LOOK_S):
                return await looking
        except TimeoutError:
            log.warning("a book is too slow to read")
            return None


def _open_shipped() -> list[Book]:
    try:
        return [Book()]
    except engine.InputError as error:
        log.warning("playing without the shipped book", error=str(error))
        return []


def _first_move(board: chess.Board, books: Sequence[Book], rules: BookRules) -> chess.Move | None:
    for book in books:
        try:
            if move := book.choose(board, rules):
                return move
        # A file that is damaged, or replaced under the reader, can fail in any way at all.
        except Exception as error:
            log.warning("a book cannot be read", book=str(book.path), error=str(error))
    return None
