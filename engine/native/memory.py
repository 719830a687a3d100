"""Memory for the kernel's large tables."""

import contextlib
import mmap
import sys

HUGE_PAGE_BYTES = 2 << 20


def allocate(size: int) -> mmap.mmap:
    """Return zeroed memory, whose pages the system provides only when they are first written."""
    memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    if sys.platform == "linux":
        # Huge pages spare each access a TLB miss. Some systems are built without them.
        with contextlib.suppress(OSError):
            memory.madvise(mmap.MADV_HUGEPAGE)
    return memory
