"""Keeps glibc from holding on to the memory of engines that are gone."""

import ctypes
import platform

M_MMAP_THRESHOLD = -3
THRESHOLD_BYTES = 1 << 20


def return_large_blocks() -> None:
    """Have every block of a megabyte or more go back to the system when it is freed.

    Each game starts with a fresh search state of some megabytes. Left to itself, glibc raises this
    threshold after the first is freed, and then keeps several for each thread that ever had one.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, THRESHOLD_BYTES)
