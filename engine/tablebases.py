"""Syzygy tablebases, which are probed at the root to keep only the moves with the best result.

WDL is the result: 2 is a win, 0 a draw, -2 a loss, and 1 or -1 a win or loss that the fifty-move
rule turns into a draw. DTZ is the distance in plies to the next capture, pawn move or mate.
"""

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

# A DTZ may be rounded by a ply, so a win must keep one ply clear of the fifty-move limit.
SAFE_PLIES = FIFTY_MOVES - 1
# `suggest` allows a slower win only if it leaves this many plies before the fifty-move limit.
SUGGEST_RESERVE_PLIES = 40
# The fewest plies in which a position can occur three times.
SHORTEST_THREEFOLD = 8
# A valid file is a multiple of 64 bytes, followed by a checksum of 16.
FILE_SIZE_REMAINDER = 16

MoveQuality: TypeAlias = Literal["best", "suggest"]

log = logging.getLogger(__name__)


class RootProbe(NamedTuple):
    """What the tablebases say about a position and its moves, for the side to move."""

    # None if the DTZ could not be read, since it decides what the fifty-move rule allows, or if its
    # rounding would decide the result.
    wdl: int | None
    # The moves that the search may choose from.
    moves: list[chess.Move]
    # Those moves, and any others that keep the result well within the fifty-move limit.
    safe_moves: list[chess.Move]
    # The WDL of every legal move.
    wdl_by_move: dict[chess.Move, int]


class _MoveValue(NamedTuple):
    wdl: int
    # The DTZ, counting the move itself.
    plies: int


class _OutOfTimeError(Exception):
    pass


class _ReopeningTablebase(chess.syzygy.Tablebase):
    """Opens a file again if it has changed.

    python-chess maps each file, and a read from a mapped file that has shrunk raises SIGBUS. It has
    no public hook that tells which file is about to be read, so this overrides two private methods.
    """

    def __init__(self, warn: Callable[[str], None]) -> None:
        super().__init__()
        self._warn = warn
        self._lock = threading.Lock()
        self._versions: dict[str, tuple[int, ...]] = {}
        # Each file is checked only once for each root probe, since every `stat` gives up the GIL.
        self.checked: set[str] = set()

    def _probe_wdl_table(self, board: chess.Board) -> int:
        if file := self._wdl.get(chess.syzygy.calc_key(board)):
            self._reopen_if_changed(file.path)
        return super()._probe_wdl_table(board)

    def _probe_dtz_table(self, board: chess.Board, wdl: int) -> tuple[int, int]:
        if file := self._dtz.get(chess.syzygy.calc_key(board)):
            self._reopen_if_changed(file.path)
        return super()._probe_dtz_table(board, wdl)

    def _reopen_if_changed(self, path: str) -> None:
        if path in self.checked:
            return
        with self._lock:
            status = Path(path).stat()
            version = status.st_ino, status.st_size, status.st_mtime_ns
            if self._versions.setdefault(path, version) != version:
                self._warn(f"the Syzygy file {path} has changed while it was open")
                # `self.add_file` would close the old mapping, which can deadlock with a reader.
                fresh = chess.syzygy.Tablebase()
                fresh.add_file(path)
                self._wdl.update(fresh._wdl)
                self._dtz.update(fresh._dtz)
                self._versions[path] = version
            self.checked.add(path)


class Tablebases:
    """Syzygy tablebases from some folders. A missing or damaged file is only a warning.

    `notices` lists what was wrong at the start. Damage found later is logged once for each ending.
    With `move_quality` "best" a win takes the lowest DTZ. With "suggest" the search chooses among
    all moves that safely keep it.

    One object may serve engines in several threads. Two are equal if they have the same settings
    and files. A file that changes is read afresh.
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
        self._reader = _ReopeningTablebase(self._warn_once)
        self._files: list[Path] = []
        self._most_pieces = 0
        self._lets_search_choose = move_quality == "suggest"
        self._warned: set[str] = set()
        # Receives the damage that is found during a probe.
        self.on_warning: Callable[[str], None] = log.warning
        if isinstance(paths, str | PathLike):
            paths = os.fspath(paths).split(os.pathsep)
        for folder in paths:
            self._add_folder(at_home(folder))
        self.max_pieces = min(max_pieces, self._most_pieces)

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
            self.notices.append(f"cannot read Syzygy tablebases in {folder}: {error}")
            return
        if not files:
            self.notices.append(f"no Syzygy tablebases in {folder}")
        for name, file in sorted(files.items()):
            if sizes[name] % 64 == FILE_SIZE_REMAINDER:
                if self._reader.add_file(str(file)):
                    self._files.append(file)
                    self._most_pieces = max(self._most_pieces, len(file.stem) - len("v"))
            else:
                self.notices.append(f"ignored {file}, which is cut short or damaged")

    def probe(
        self, board: chess.Board, has_time: Callable[[], bool] = lambda: True
    ) -> RootProbe | None:
        """Probe every legal move, or return None if the tablebases do not hold the position.

        WDL is read first, since DTZ can take ten times as long. If `has_time` turns false after
        that, the moves are still narrowed by WDL.
        """
        if board.occupied.bit_count() > self.max_pieces or board.clean_castling_rights():
            return None
        board = board.copy(stack=FIFTY_MOVES)
        self._reader.checked.clear()
        probe = None
        with self._tolerating_failure(chess.syzygy.calc_key(board)):
            wdl_by_move = {
                move: self._wdl_after_move(board) for move in _after_each_move(board, has_time)
            }
            if not wdl_by_move:
                return None
            best_moves = _best_of(wdl_by_move)
            probe = RootProbe(None, best_moves, best_moves, wdl_by_move)
            values = {
                move: self._value_after_move(board, wdl_by_move[move])
                for move in _after_each_move(board, has_time)
            }
            return self._choose(board, values)
        return probe

    @contextmanager
    def _tolerating_failure(self, ending: str) -> Iterator[None]:
        try:
            yield
        except _OutOfTimeError:
            pass
        except chess.syzygy.MissingTableError as error:
            self._warn_once(f"a Syzygy file is missing: {error.args[0]}")
        # Damaged data can make the reader fail in any way at all.
        except Exception as error:
            self._warn_once(f"a Syzygy file for {ending} is damaged: {error!r}")

    def _warn_once(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            self.on_warning(warning)

    def _wdl_after_move(self, board: chess.Board) -> int:
        """Return the WDL for the side that has just moved, allowing for draws by rule."""
        if board.is_checkmate():
            return 2
        if board.halfmove_clock >= FIFTY_MOVES or board.is_repetition():
            return 0
        wdl = -self._reader.probe_wdl(board)
        may_be_claimed = wdl > 0 and board.halfmove_clock >= SHORTEST_THREEFOLD - 1
        return 0 if may_be_claimed and board.can_claim_threefold_repetition() else wdl

    def _value_after_move(self, board: chess.Board, wdl: int) -> _MoveValue:
        if wdl == 0 or board.is_checkmate():
            return _MoveValue(wdl, 0)
        if board.halfmove_clock == 0:
            return _MoveValue(wdl, 1)
        dtz = abs(self._reader.probe_dtz(board))
        limit = SAFE_PLIES if wdl > 0 else FIFTY_MOVES
        size = 2 if dtz + board.halfmove_clock <= limit else 1
        return _MoveValue(size if wdl > 0 else -size, dtz + 1)

    def _choose(self, board: chess.Board, values: dict[chess.Move, _MoveValue]) -> RootProbe:
        wdl_by_move = {move: value.wdl for move, value in values.items()}
        wdl = max(wdl_by_move.values())
        plies = {move: values[move].plies for move in _best_of(wdl_by_move)}
        least, most = min(plies.values()), max(plies.values())
        plies_left = FIFTY_MOVES - board.halfmove_clock
        is_too_close = (wdl, least) == (1, plies_left) or (wdl, most) == (-2, plies_left)
        reported_wdl = None if is_too_close else wdl
        if wdl <= 0:
            longest = _best_of(plies)
            return RootProbe(reported_wdl, longest, longest, wdl_by_move)
        spare = 0 if board.is_repetition(2) else FIFTY_MOVES - SUGGEST_RESERVE_PLIES
        quickest = [move for move in plies if plies[move] == least]
        safe = [move for move in plies if plies[move] <= max(least, spare - board.halfmove_clock)]
        return RootProbe(
            reported_wdl, safe if self._lets_search_choose else quickest, safe, wdl_by_move
        )


def _after_each_move(board: chess.Board, has_time: Callable[[], bool]) -> Iterator[chess.Move]:
    """Yield each legal move while it is made on the board."""
    for move in list(board.legal_moves):
        if not has_time():
            raise _OutOfTimeError
        board.push(move)
        yield move
        board.pop()


def _best_of(values: dict[chess.Move, int]) -> list[chess.Move]:
    best = max(values.values())
    return [move for move, value in values.items() if value == best]
