"""Syzygy endgame tables, which narrow the root to the moves that keep the best result."""

import logging
import os
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import chess
import chess.syzygy

from engine.errors import require_choice
from engine.kernel.types import FIFTY_MOVES
from engine.text_files import at_home

# The tables round some distances by a ply, so a win this close to the limit is not counted on.
SAFE_PLIES = FIFTY_MOVES - 1
# `suggest` lets the search wander only while this many plies would still be left in hand.
WANDERING_RESERVE = 40
# A well-formed table is a multiple of 64 bytes, and a checksum of 16.
TABLE_SIZE_REMAINDER = 16

MoveQuality: TypeAlias = Literal["best", "suggest"]

log = logging.getLogger(__name__)


class TableVerdict(NamedTuple):
    # As `SearchResult.table_result`.
    result: int
    moves: list[chess.Move]


class _Outlook(NamedTuple):
    result: int
    # To the next capture, pawn move or mate, counting the move itself.
    plies: int


class Tablebases:
    """Tables from some folders. What is missing or damaged is a warning, never an error.

    `notices` lists what was wrong at the start. Damage found later is logged once for each ending.
    With `move_quality` "best" a win makes the quickest progress; with "suggest" the search chooses
    among all moves that safely keep it. One object may serve engines in several threads.
    """

    def __init__(
        self,
        paths: str | PathLike[str] | Iterable[str | PathLike[str]],
        *,
        max_pieces: int = 7,
        move_quality: MoveQuality = "best",
    ) -> None:
        require_choice("move_quality", move_quality, MoveQuality)
        self.notices: list[str] = []
        self._tables = chess.syzygy.Tablebase()
        self._most_men = 0
        self._lets_search_choose = move_quality == "suggest"
        self._warned: set[str] = set()
        if isinstance(paths, str | PathLike):
            paths = os.fspath(paths).split(os.pathsep)
        for folder in paths:
            self._add_folder(at_home(folder))
        self.max_pieces = min(max_pieces, self._most_men)

    def _add_folder(self, folder: Path) -> None:
        try:
            files = {
                file.name: file for file in folder.iterdir() if file.suffix in (".rtbw", ".rtbz")
            }
            sizes = {name: file.stat().st_size for name, file in files.items()}
        except (OSError, ValueError) as error:
            self.notices.append(f"cannot read Syzygy tables in {folder}: {error}")
            return
        if not files:
            self.notices.append(f"no Syzygy tables in {folder}")
        for name, file in sorted(files.items()):
            if sizes[name] % 64 == TABLE_SIZE_REMAINDER:
                if self._tables.add_file(str(file)):
                    self._most_men = max(self._most_men, len(file.stem) - len("v"))
            else:
                self.notices.append(f"ignored {file}, which is cut short or damaged")

    def probe(self, board: chess.Board) -> TableVerdict | None:
        """The result with best play and the moves that keep it, if the tables know."""
        if board.occupied.bit_count() > self.max_pieces or board.clean_castling_rights():
            return None
        board = board.copy(stack=FIFTY_MOVES)
        try:
            outlooks = {move: self._outlook(board, move) for move in list(board.legal_moves)}
        except chess.syzygy.MissingTableError as error:
            self._warn_once(f"a Syzygy table is missing: {error.args[0]}")
            return None
        # Damaged data can make the reader fail in any way at all.
        except Exception as error:
            self._warn_once(
                f"a Syzygy table for {chess.syzygy.calc_key(board)} is damaged: {error!r}"
            )
            return None
        return self._choose(board, outlooks) if outlooks else None

    def _warn_once(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            log.warning(warning)

    def _outlook(self, board: chess.Board, move: chess.Move) -> _Outlook:
        board.push(move)
        try:
            if board.is_checkmate():
                return _Outlook(2, 0)
            if board.halfmove_clock >= FIFTY_MOVES or board.is_repetition():
                return _Outlook(0, 0)
            if board.halfmove_clock == 0:
                return _Outlook(-self._tables.probe_wdl(board), 1)
            distance = -self._tables.probe_dtz(board)
            if distance == 0 or (distance > 0 and board.can_claim_threefold_repetition()):
                return _Outlook(0, 0)
            limit = SAFE_PLIES if distance > 0 else FIFTY_MOVES
            size = 2 if abs(distance) + board.halfmove_clock <= limit else 1
            return _Outlook(size if distance > 0 else -size, abs(distance) + 1)
        finally:
            board.pop()

    def _choose(self, board: chess.Board, outlooks: dict[chess.Move, _Outlook]) -> TableVerdict:
        result = max(outlook.result for outlook in outlooks.values())
        plies = {
            move: outlook.plies for move, outlook in outlooks.items() if outlook.result == result
        }
        if result > 0:
            most = min(plies.values())
            if self._lets_search_choose and not board.is_repetition(2):
                most = max(most, FIFTY_MOVES - WANDERING_RESERVE - board.halfmove_clock)
            return TableVerdict(result, [move for move in plies if plies[move] <= most])
        longest = max(plies.values())
        return TableVerdict(
            result, [move for move in plies if result == 0 or plies[move] == longest]
        )
