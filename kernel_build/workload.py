"""`python -m kernel_build.workload FOLDER`: what a build in that folder is profiled on."""

import sys

import engine.native

# Deep enough for every kind of extension and pruning to occur.
DEPTH = 11


def main() -> None:
    engine.native.__path__.insert(0, sys.argv[1])
    from engine.bench import bench

    bench(DEPTH, "network")
    bench(DEPTH - 2, "classical")


if __name__ == "__main__":
    main()
