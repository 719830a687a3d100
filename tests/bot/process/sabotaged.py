"""`zeitnot`, after two more arguments: a fault to suffer, and the seconds to bear with it."""

import ctypes
import sys
import threading

import bot.process.watchdog
import bot.thinking.pool
import engine
from bot.cli import main
from bot.game.turn import Turn

fault, patience_s = sys.argv.pop(1), float(sys.argv.pop(1))
search = engine.Engine.search


def faulty_search(self, board, *args, **options):
    if not board.move_stack:
        if fault == "segfault":
            ctypes.string_at(0)
        threading.Event().wait()
    return search(self, board, *args, **options)


def stuck_turn(*_):
    print("stuck", file=sys.stderr, flush=True)
    threading.Event().wait()


if fault == "stuck-loop":
    bot.process.watchdog.LOOP_STUCK_S = patience_s
    Turn.play = stuck_turn
else:
    bot.thinking.pool.STUCK_AFTER_S = patience_s
    engine.Engine.search = faulty_search
main()
