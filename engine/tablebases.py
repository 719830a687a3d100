"""Syzygy endgame tables, which narrow the root to the moves that keep the best result."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import chess
import chess.syzygy

from engine.errors import require_choice
from engine.kernel.board.types import FIFTY_MOVES
from engine.text_files import at_home

# The tables round some distances by a ply, so a win this close to the limit is not counted on.
SAFE_PLIES = FIFTY_MOVES - 1
# `suggest` lets the search wander only while this many plies would still be left in hand.
WANDERING_RESERVE = 40
# In plies.
SHORTEST_THREEFOLD = 8
# A well-formed table is a multiple of 64 bytes, and a checksum of 16.
TABLE_SIZE_REMAINDER = 16

MoveQuality: TypeAlias = Literal["best", "suggest"]

log = logging.getLogger(__name__)


class TableVerdict(NamedTuple):
    # As `SearchResult.table_result`. None if the distances could not be had, since without them
    # nobody can tell what the fifty-move rule will allow, or if a rounded one would decide that.
    result: int | None
    # The moves to choose from.
    moves: list[chess.Move]
    # These and any others that keep the result with time in hand.
    safe_moves: list[chess.Move]
    # Of every legal move.
    results: dict[chess.Move, int]


class _Outlook(NamedTuple):
    result: int
    # To the next capture, pawn move or mate, counting the move itself.
    plies: int


class _OutOfTimeError(Exception):
    pass


class _ReopeningTablebase(chess.syzygy.Tablebase):
    """Opens a table again if its file has changed.

    python-chess maps each file, and a read from a mapped file that has shrunk is SIGBUS. It has no
    public hook that tells which table is about to be read.
    """

    def __init__(self, warn: Callable[[str], None]) -> None:
        super().__init__()
        self._warn = warn
        self._lock = threading.Lock()
        self._versions: dict[str, tuple[int, ...]] = {}
        # Each file is looked at once in a probe of the root, since each look gives up the GIL.
        self.checked: set[str] = set()

    def _probe_wdl_table(self, board: chess.Board) -> int:
        if table := self._wdl.get(chess.syzygy.calc_key(board)):
            self._reopen_if_changed(table.path)
        return super()._probe_wdl_table(board)

    def _probe_dtz_table(self, board: chess.Board, wdl: int) -> tuple[int, int]:
        if table := self._dtz.get(chess.syzygy.calc_key(board)):
            self._reopen_if_changed(table.path)
        return super()._probe_dtz_table(board, wdl)

    def _reopen_if_changed(self, path: str) -> None:
        if path in self.checked:
            return
        with self._lock:
            status = Path(path).stat()
            version = status.st_ino, status.st_size, status.st_mtime_ns
            if self._versions.setdefault(path, version) != version:
                self._warn(f"the Syzygy table {path} has changed while it was open")
                # Adding the file here would close the old table, which can deadlock with a reader.
                fresh = chess.syzygy.Tablebase()
                fresh.add_file(path)
                self._wdl.update(fresh._wdl)
                self._dtz.update(fresh._dtz)
                self._versions[path] = version
            self.checked.add(path)


class Tablebases:
    """Tables from some folders. What is missing or damaged is a warning, never an error.

    `notices` lists what was wrong at the start. Damage found later is logged once for each ending.
    With `move_quality` "best" a win makes the quickest progress; with "suggest" the search chooses
    among all moves that safely keep it. One object may serve engines in several threads.
    Two are equal if they have the same settings and files. A file that changes is read afresh.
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
        self._tables = _ReopeningTablebase(self._warn_once)
        self._files: list[Path] = []
        self._most_men = 0
        self._lets_search_choose = move_quality == "suggest"
        self._warned: set[str] = set()
        self._warn: Callable[[str], None] = log.warning
        if isinstance(paths, str | PathLike):
            paths = os.fspath(paths).split(os.pathsep)
        for folder in paths:
            self._add_folder(at_home(folder))
        self.max_pieces = min(max_pieces, self._most_men)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tablebases) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[object, ...]:
        return self.max_pieces, self._lets_search_choose, *self._files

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
                    self._files.append(file)
                    self._most_men = max(self._most_men, len(file.stem) - len("v"))
            else:
                self.notices.append(f"ignored {file}, which is cut short or damaged")

    def probe(
        self, board: chess.Board, has_time: Callable[[], bool] = lambda: True
    ) -> TableVerdict | None:
        """What the tables know, and can tell while there is time.

        Results come first, since distances can take ten times as long to read.
        """
        if board.occupied.bit_count() > self.max_pieces or board.clean_castling_rights():
            return None
        board = board.copy(stack=FIFTY_MOVES)
        self._tables.checked.clear()
        verdict = None
        with self._as_far_as_possible(chess.syzygy.calc_key(board)):
            results = {move: self._result(board) for move in _trying_moves(board, has_time)}
            if not results:
                return None
            keepers = _best_of(results)
            verdict = TableVerdict(None, keepers, keepers, results)
            outlooks = {
                move: self._outlook(board, results[move]) for move in _trying_moves(board, has_time)
            }
            return self._choose(board, outlooks)
        return verdict

    @contextmanager
    def _as_far_as_possible(self, ending: str) -> Iterator[None]:
        try:
            yield
        except _OutOfTimeError:
            pass
        except chess.syzygy.MissingTableError as error:
            self._warn_once(f"a Syzygy table is missing: {error.args[0]}")
        # Damaged data can make the reader fail in any way at all.
        except Exception as error:
            self._warn_once(f"a Syzygy table for {ending} is damaged: {error!r}")

    def _warn_once(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            self._warn(warning)

    def _result(self, board: chess.Board) -> int:
        """For the side that has just moved."""
        if board.is_checkmate():
            return 2
        if board.halfmove_clock >= FIFTY_MOVES or board.is_repetition():
            return 0
        result = -self._tables.probe_wdl(board)
        may_be_claimed = result > 0 and board.halfmove_clock >= SHORTEST_THREEFOLD - 1
        return 0 if may_be_claimed and board.can_claim_threefold_repetition() else result

    def _outlook(self, board: chess.Board, result: int) -> _Outlook:
        if result == 0 or board.is_checkmate():
            return _Outlook(result, 0)
        if board.halfmove_clock == 0:
            return _Outlook(result, 1)
        distance = abs(self._tables.probe_dtz(board))
        limit = SAFE_PLIES if result > 0 else FIFTY_MOVES
        size = 2 if distance + board.halfmove_clock <= limit else 1
        return _Outlook(size if result > 0 else -size, distance + 1)

    def _choose(self, board: chess.Board, outlooks: dict[chess.Move, _Outlook]) -> TableVerdict:
        results = {move: outlook.result for move, outlook in outlooks.items()}
        result = max(results.values())
        plies = {move: outlooks[move].plies for move in _best_of(results)}
        least, most = min(plies.values()), max(plies.values())
        plies_left = FIFTY_MOVES - board.halfmove_clock
        is_too_close = (result, least) == (1, plies_left) or (result, most) == (-2, plies_left)
        told = None if is_too_close else result
        if result <= 0:
            stubborn = _best_of(plies)
            return TableVerdict(told, stubborn, stubborn, results)
        spare = 0 if board.is_repetition(2) else FIFTY_MOVES - WANDERING_RESERVE
        quickest = [move for move in plies if plies[move] == least]
        safe = [move for move in plies if plies[move] <= max(least, spare - board.halfmove_clock)]
        return TableVerdict(told, safe if self._lets_search_choose else quickest, safe, results)


def _trying_moves(board: chess.Board, has_time: Callable[[], bool]) -> Iterator[chess.Move]:
    """Each legal move, while it stands on the board."""
    for move in list(board.legal_moves):
        if not has_time():
            raise _OutOfTimeError
        board.push(move)
        yield move
        board.pop()


def _best_of(values: dict[chess.Move, int]) -> list[chess.Move]:
    best = max(values.values())
    return [move for move, value in values.items() if value == best]
