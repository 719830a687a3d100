"""`zeitnot`, after two more arguments: a fault to suffer, and the seconds to bear with it."""

import ctypes
import itertools
import logging
import os
import signal
import sys
import threading

import structlog

import bot.engines.pool
import bot.process.watchdog
import engine
from bot.cli import main
from bot.game.player import BotPlayer
from engine.search.deepening import IterativeDeepening

fault, timeout_s = sys.argv.pop(1), float(sys.argv.pop(1))
search, search_line, play = (
    engine.Engine.search,
    IterativeDeepening._search_line,
    BotPlayer.play_move,
)
log = structlog.get_logger()
calls = itertools.count()


def faulty_search(self, board, *args, **options):
    if not board.move_stack:
        log.info("sabotage")
        if fault == "segfault":
            ctypes.string_at(0)
        threading.Event().wait()
    return search(self, board, *args, **options)


def faulty_helper(*args):
    if threading.current_thread().name == "search":
        ctypes.string_at(0)
    return search_line(*args)


def pause_before_searching(*args, **options):
    if next(calls) == 0:
        os.kill(os.getpid(), signal.SIGSTOP)
    return search(*args, **options)


def pause_while_searching(*args):
    if next(calls) == 1:
        os.kill(os.getpid(), signal.SIGSTOP)
    return search_line(*args)


def stuck_turn(*_):
    print("stuck", file=sys.stderr, flush=True)
    if fault == "held-gil":
        ctypes.PyDLL(None).sleep(600)
    threading.Event().wait()


def talkative_turn(*args):
    """Writes three megabytes to the log before each move, in 300 lines."""
    for _ in range(300):
        log.info("filler", text="x" * 10_000)
    return play(*args)


def indiscreet_turn(*args):
    log.debug(f"with {os.environ['LICHESS_BOT_TOKEN']}")
    logging.getLogger("urllib3").info("with a library's detail")
    return play(*args)


bot.process.watchdog.PERIOD_S = 0.2
if fault in ("stuck-loop", "held-gil"):
    bot.process.watchdog.LOOP_STUCK_S = timeout_s
    BotPlayer.play_move = stuck_turn
elif fault.startswith("pause"):
    bot.process.watchdog.LOOP_STUCK_S = bot.engines.pool.STUCK_AFTER_S = timeout_s
    if fault == "pause-before-search":
        engine.Engine.search = pause_before_searching
    else:
        IterativeDeepening._search_line = pause_while_searching
elif fault == "helper-segfault":
    IterativeDeepening._search_line = faulty_helper
elif fault == "talkative":
    BotPlayer.play_move = talkative_turn
elif fault == "indiscreet":
    BotPlayer.play_move = indiscreet_turn
else:
    bot.engines.pool.STUCK_AFTER_S = timeout_s
    engine.Engine.search = faulty_search
main()
