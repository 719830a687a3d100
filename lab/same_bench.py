"""`python -m lab.same_bench`: every build that runs on this processor must search alike.

It imports nothing else from the lab, so that it can check an installed package too.
"""

import os
import subprocess
import sys

from engine.native.loader import runnable_builds

# The two benches are followed by each variant's nodes from its starting position.
PRINT_BENCHES = (
    "from engine import Engine, Limits; from engine.bench import bench;"
    "from engine.variants import VARIANTS;"
    "print(*(bench(evaluation=each).nodes for each in ('network', 'classical')),"
    " *(Engine().search(v.board(), Limits(depth=10)).nodes for v in VARIANTS.values()))"
)


def benches_of(build: str) -> str:
    environment = os.environ | {"ZEITNOT_KERNEL": build}
    return subprocess.check_output(
        [sys.executable, "-c", PRINT_BENCHES], env=environment, text=True
    )


def main() -> None:
    benches = {build: benches_of(build) for build in runnable_builds()}
    for build, nodes in benches.items():
        print(f"{build}: {nodes}", end="")
    if len(set(benches.values())) > 1:
        sys.exit("The builds disagree.")


if __name__ == "__main__":
    main()
