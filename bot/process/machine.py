"""The cores and memory that this process may use, container limits included."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bot.policy.capacity import Machine


def measure_machine(root: Path = Path("/")) -> Machine:
    """Take the tightest limit of the machine and of each control group above this process."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    groups = list(_control_groups(root))
    quota = min([cores or 1, *map(_quota, groups)])
    limit = min([memory, *map(_memory_limit, groups)])
    # Rounding up would run into the throttle, which stops every thread at once.
    return Machine(cores=max(1, int(quota)), memory_mb=int(limit) >> 20)


def _control_groups(root: Path) -> Iterator[Path]:
    """Version 2 has one tree, named by an empty list of controllers. Version 1 has one each."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        tree, group = root / "sys/fs/cgroup" / controllers, Path(name.lstrip("/"))
        yield from (tree / level for level in (group, *group.parents))


def _quota(group: Path) -> float:
    version_1 = f"{_read(group / 'cpu.cfs_quota_us')} {_read(group / 'cpu.cfs_period_us')}"
    match (_read(group / "cpu.max") or version_1).split():
        case [quota, period] if quota.isdigit():
            return int(quota) / int(period)
    return math.inf


def _memory_limit(group: Path) -> float:
    limit = _read(group / "memory.max") or _read(group / "memory.limit_in_bytes")
    return int(limit) if limit.isdigit() else math.inf


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text().strip()
    return ""
