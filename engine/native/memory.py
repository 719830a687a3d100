"""Memory for the kernel's large tables."""

import contextlib
import mmap
import sys

HUGE_PAGE_BYTES = 2 << 20


def allocate(size: int) -> mmap.mmap:
    """Return zeroed memory, whose pages the system provides only when they are first written."""
    return mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)


def prefault(memory: mmap.mmap, size: int) -> None:
    """Make the system provide the first `size` bytes now, in huge pages if it has them.

    Huge pages spare each access a TLB miss. They are asked for only here, since a search that met
    them unwritten would wait for nearly all of them to be cleared before it first read its clock.
    """
    if sys.platform == "linux":
        # Some systems are built without huge pages.
        with contextlib.suppress(OSError):
            memory.madvise(mmap.MADV_HUGEPAGE, 0, size)
    for start in range(0, size, mmap.PAGESIZE):
        memory[start] |= 0
