"""Which builds suit a processor, and which source a build was compiled from.

The build itself imports this module, so it must not load the kernel.
"""

import zlib
from pathlib import Path

# python-chess's name for each variant, in the order of `engine.kernel.board.variant`.
VARIANT_NAMES = (
    "chess",
    "antichess",
    "atomic",
    "crazyhouse",
    "horde",
    "kingofthehill",
    "racingkings",
    "3check",
)


def module_name(build: str, variant: str) -> str:
    return build if variant == "chess" else f"{build}_{variant}"


def builds_for(x86_level: int, has_slow_pext: bool, has_slow_avx512: bool) -> list[str]:
    """Return the builds, best first. The level is 0 for a processor that is not x86-64."""
    if x86_level < 3:
        return ["v1" if x86_level else "plain"]
    v3 = ["v3_without_pext", "v3"] if has_slow_pext else ["v3", "v3_without_pext"]
    v4 = ["v4"] if x86_level == 4 else []
    return [*v3, *v4, "v1"] if has_slow_avx512 else [*v4, *v3, "v1"]


def source_digest(kernel_folder: Path) -> int:
    """Return a checksum of every source file in the folder and its subfolders."""
    sources = sorted(path for path in kernel_folder.rglob("*") if path.suffix in (".py", ".h"))
    return zlib.crc32(b"\0".join(path.read_bytes() for path in sources))
