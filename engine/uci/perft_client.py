"""Another UCI engine's leaf counts, for `zeitnot perft --against`."""

import re
import shlex
import subprocess
import threading

import chess

from engine.errors import InputError

HANDSHAKE_TIMEOUT_S = 10
MOVE_COUNT = re.compile(r"([a-h][1-8][a-h][1-8][nbrqk]?|[PNBRQ]@[a-h][1-8])[\s:-]+(\d+)")
TOTAL = re.compile(r"(?i)(nodes|total)[a-z :]*\d+.*|\d+")


def peer_perft(command: str, board: chess.Board, depth: int) -> dict[str, int]:
    """Return the peer's counts. It makes the board's moves itself, so that faults there show."""
    try:
        peer = subprocess.Popen(
            shlex.split(command) or [""],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="ascii",
            errors="replace",
        )
    except (OSError, ValueError) as error:
        raise InputError(f"cannot start {command!r}: {error}") from None
    try:
        with peer:
            try:
                counts = _ask(peer, board, depth)
            finally:
                peer.kill()
    except BrokenPipeError:
        counts = None
    if counts is None:
        raise InputError(f"{command!r} is not a UCI engine that answers `go perft` move by move")
    return counts


def _ask(peer: subprocess.Popen[str], board: chess.Board, depth: int) -> dict[str, int] | None:
    assert peer.stdin is not None
    assert peer.stdout is not None
    lines = map(str.strip, peer.stdout)
    handshake_timer = threading.Timer(HANDSHAKE_TIMEOUT_S, peer.kill)
    handshake_timer.start()
    try:
        print("uci", file=peer.stdin, flush=True)
        if "uciok" not in lines:
            return None
    finally:
        handshake_timer.cancel()

    if board.chess960:
        print("setoption name UCI_Chess960 value true", file=peer.stdin)
    if board.uci_variant != "chess":
        print("setoption name UCI_Variant value", board.uci_variant, file=peer.stdin)
    moves = ["moves", *board.move_stack] if board.move_stack else []
    print("position fen", board.root().fen(), *moves, file=peer.stdin)
    print("go perft", depth, file=peer.stdin, flush=True)
    counts = {}
    for line in lines:
        if count := MOVE_COUNT.fullmatch(line):
            counts[count[1]] = int(count[2])
        elif TOTAL.fullmatch(line):
            return counts
        elif line.startswith(("info depth", "bestmove")):
            break
    return None
