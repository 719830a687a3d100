"""`python -m kernel_build.workload FOLDER`: what a build in that folder is profiled on."""

import sys

import chess

import engine.native

# Deep enough for every kind of extension and pruning to occur.
DEPTH = 11
SINGLE_LAYER_WIDTH = 512


def main() -> None:
    engine.native.__path__.insert(0, sys.argv[1])
    from engine import Engine, Limits, Network
    from engine.bench import BENCH_POSITIONS, bench
    from engine.eval.network_format import network_file, single_layer_sections
    from engine.variants import STANDARD

    bench(DEPTH, "network")
    bench(DEPTH - 2, "classical")
    # A loop that never runs here is not vectorised, and a user's network may have a single layer.
    sections = single_layer_sections(SINGLE_LAYER_WIDTH, STANDARD)
    zeros = {name: bytes(section.size) for name, section in sections.items()}
    blind = Engine(network=Network(network_file(SINGLE_LAYER_WIDTH, zeros)))
    for fen in BENCH_POSITIONS.read_text().splitlines():
        blind.search(chess.Board(fen, chess960=True), Limits(nodes=5000))


if __name__ == "__main__":
    main()
