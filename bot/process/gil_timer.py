"""A timer that ends the process even while a stuck thread holds the GIL.

`faulthandler` has such a timer, but it fires the moment that a paused process resumes. So this one
has two stages. When a POSIX timer runs out, a thread of the C library calls `alarm`, and SIGALRM
ends the process a few seconds later. That thread is paused with the rest, so after a pause there
are always those seconds in which to restart the timer.
"""

import ctypes
import faulthandler
import signal
import sys
import time
from ctypes import byref, c_int, c_long, c_void_p

_SIGEV_THREAD = 2


class _SigEvent(ctypes.Structure):
    """Linux's `struct sigevent`, with at least its padding."""

    _fields_ = (
        ("argument", c_long),
        ("signal", c_int),
        ("notify", c_int),
        ("function", c_void_p),
        ("attributes", c_void_p),
        ("padding", c_int * 12),
    )


class GilTimer:
    """Without POSIX timers, as on macOS, it uses `faulthandler`'s, which a long pause sets off."""

    def __init__(self, limit_s: float, grace_s: int, descriptor: int) -> None:
        """It fires `limit_s + grace_s` after the last `restart`, and writes the stacks first."""
        self._descriptor = descriptor
        self._limit_s = limit_s
        self._grace_s = grace_s
        self._timer = c_void_p()
        self._library = ctypes.CDLL("librt.so.1") if sys.platform == "linux" else None
        if self._library:
            alarm = ctypes.cast(ctypes.CDLL(None).alarm, c_void_p)
            event = _SigEvent(argument=grace_s, notify=_SIGEV_THREAD, function=alarm)
            if self._library.timer_create(time.CLOCK_MONOTONIC, byref(event), byref(self._timer)):
                self._library = None
        # A parent can leave the signal ignored.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        faulthandler.register(signal.SIGALRM, descriptor, chain=True)

    def restart(self) -> None:
        if not self._library:
            total_s = self._limit_s + self._grace_s
            faulthandler.dump_traceback_later(total_s, exit=True, file=self._descriptor)
            return
        seconds, nanoseconds = divmod(round(self._limit_s * 1e9), 10**9)
        # This is a `struct itimerspec` with no interval.
        once = (c_long * 4)(0, 0, seconds, nanoseconds)
        self._library.timer_settime(self._timer, 0, once, None)
        signal.alarm(0)
