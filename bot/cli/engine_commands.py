"""The commands that need the engine alone."""

import json
import signal
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import engine

if TYPE_CHECKING:
    import chess

app = typer.Typer()

Fen = Annotated[str, typer.Argument(metavar="FEN", help="A position in quotes, or `startpos`.")]

Depth = Annotated[int | None, typer.Option(help="Search this many plies deep.")]
WeightsFile = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Your own evaluation weights, or `material-only`."),
]
NetworkFile = Annotated[str | None, typer.Option(metavar="FILE", help="Your own network.")]
Syzygy = Annotated[str | None, typer.Option(metavar="FOLDER", help="Syzygy tablebases.")]
Variant = Annotated[str, typer.Option(metavar="NAME", help="Such as atomic or crazyhouse.")]
Evaluation = Annotated[
    Literal["network", "classical"] | None,
    typer.Option(help="What to search with: the network, unless only --weights is given."),
]


def new_engine(
    evaluation: Evaluation,
    weights: WeightsFile,
    network: NetworkFile,
    hash_mb: int = 32,
    threads: int = 1,
    syzygy: str | None = None,
    variant: str = "chess",
) -> "engine.Engine":
    from engine.variants import variant_named

    rules = variant_named(variant)
    own_network = engine.Network.load(network) if network else None
    if own_network and own_network.variant != rules.name:
        made_for = variant_named(own_network.variant).title
        raise engine.InputError(f"the network {network} is for {made_for}, not {rules.title}")
    if not rules.is_standard and (evaluation == "classical" or weights or syzygy):
        feature = "--syzygy" if syzygy else "the classical evaluation"
        raise engine.InputError(f"{feature} is only for standard chess and Chess960")
    tablebases = engine.Tablebases(syzygy) if syzygy else None
    print_notices(tablebases.notices if tablebases else ())
    return engine.Engine(
        hash_mb,
        threads,
        evaluation=evaluation,
        weights=engine.Weights.load(weights) if weights else None,
        network=own_network,
        tablebases=tablebases,
    )


def die_on_ctrl_c() -> None:
    """Let Ctrl-C end the process. Python would wait for the kernel, which can take minutes."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def read_board(fen: str, variant: str = "chess") -> "chess.Board":
    board, notices = engine.parse_fen(fen, variant=variant)
    print_notices(notices)
    return board


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"notice: {notice}", file=sys.stderr)


def move_time_ms(seconds: float | None, depth: int | None, default_s: float) -> float | None:
    if seconds is None:
        return 1000 * default_s if depth is None else None
    return 1000 * seconds


@app.command()
def uci() -> None:
    """Speak UCI, for a chess GUI or a match runner."""
    from engine.uci.server import serve

    serve()


@app.command()
def bestmove(
    fen: Fen,
    depth: Depth = None,
    seconds: Annotated[
        float | None, typer.Option(help="Search this long: 1 unless --depth is given.")
    ] = None,
    evaluation: Evaluation = None,
    weights: WeightsFile = None,
    network: NetworkFile = None,
    variant: Variant = "chess",
) -> None:
    """Print the best move, in UCI notation."""
    die_on_ctrl_c()
    limits = engine.Limits(depth=depth, move_time_ms=move_time_ms(seconds, depth, 1))
    player = new_engine(evaluation, weights, network, variant=variant)
    print(player.search(read_board(fen, variant), limits).move)


@app.command()
def analyse(
    fen: Fen,
    lines: Annotated[int, typer.Option(help="How many of the best moves to show.")] = 3,
    depth: Depth = None,
    seconds: Annotated[
        float | None, typer.Option(help="Search this long: 5 unless --depth is given.")
    ] = None,
    threads: Annotated[int, typer.Option(help="Search with this many threads.")] = 1,
    hash_mb: Annotated[
        int, typer.Option("--hash", help="The transposition table's size in MB.")
    ] = 128,
    syzygy: Syzygy = None,
    evaluation: Evaluation = None,
    weights: WeightsFile = None,
    network: NetworkFile = None,
    variant: Variant = "chess",
) -> None:
    """Show the best lines as they deepen. Scores are from White's side; Ctrl-C ends it."""
    from bot.cli.analysis_view import show_analysis

    board = read_board(fen, variant)
    analyser = new_engine(evaluation, weights, network, hash_mb, threads, syzygy, variant)
    limits = engine.Limits(depth=depth, move_time_ms=move_time_ms(seconds, depth, 5), lines=lines)
    show_analysis(analyser, board, limits)


@app.command()
def explain(
    fen: Annotated[
        str,
        typer.Argument(
            metavar="FEN", help="A position, or `-` to read one from each line of input."
        ),
    ],
    after: Annotated[
        str | None, typer.Option(metavar="MOVE", help="Judge this move, and show what it changes.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON object for each position.")
    ] = False,
    describe: Annotated[bool, typer.Option("--describe", help="Say what each row means.")] = False,
    search: Annotated[bool, typer.Option(help="Add a short search's verdict.")] = True,
    syzygy: Syzygy = None,
    evaluation: Evaluation = None,
    weights: WeightsFile = None,
    network: NetworkFile = None,
) -> None:
    """Show why the engine judges a position as it does, row by row."""
    explainer = new_engine(evaluation, weights, network, hash_mb=1, syzygy=syzygy)

    def show(text: str) -> None:
        board, before, judged = read_board(text), None, None
        if after is not None:
            before = explainer.explain(board, search=False)
            board.push(engine.parse_move(board, after))
            judged = engine.review(board).moves[0] if search else None
        explainer.new_game()
        explanation = explainer.explain(board, search=search)
        if as_json:
            fields = explanation.as_dict(before) | ({"move": judged.as_dict()} if judged else {})
            print(json.dumps(fields, separators=(",", ":")), flush=True)
        else:
            from bot.cli.explain_view import print_explanation, print_judgement

            if judged:
                print_judgement(judged)
            print_explanation(board, explanation, before, describe)

    if fen == "-":
        for_each_input_line(show)
    else:
        show(fen)


def for_each_input_line(act: Callable[[str], None]) -> None:
    """A bad line is reported with its number, and the rest are still served."""
    from engine.text_files import text_lines

    failed = False
    for number, line in enumerate(text_lines(typer.get_binary_stream("stdin")), start=1):
        try:
            if line.strip() and not line.lstrip().startswith("#"):
                act(line)
        except engine.InputError as error:
            print(f"error: line {number}: {error}", file=sys.stderr)
            failed = True
    if failed:
        raise typer.Exit(2)


@app.command()
def perft(
    fen: Fen,
    depth: int,
    divide: Annotated[bool, typer.Option("--divide", help="List each first move's count.")] = False,
    against: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help="Find where another UCI engine's counts differ."),
    ] = None,
    variant: Variant = "chess",
) -> None:
    """Count the legal move sequences of a given length."""
    from engine.board.perft import perft, perft_by_move
    from engine.uci.report import perft_lines

    die_on_ctrl_c()
    board = read_board(fen, variant)
    if against is not None:
        compare_perft(board, depth, against)
    elif divide:
        print(perft_lines(perft_by_move(board, depth)))
    else:
        print(perft(board, depth))


def compare_perft(board: "chess.Board", depth: int, command: str) -> None:
    from engine.board.perft import find_disagreement
    from engine.uci.perft_client import peer_perft

    found = find_disagreement(board, depth, partial(peer_perft, command))
    if found is None:
        print(f"Both agree on every move's count at depth {depth}.")
        return
    print(f"They disagree at: {found.board.fen()}")
    print(f"After the moves:  {' '.join(map(str, found.board.move_stack)) or '(none)'}")
    print(f"Only Zeitnot has: {' '.join(found.only_ours) or '(none)'}")
    print(f"Only the other:   {' '.join(found.only_theirs) or '(none)'}")
    raise typer.Exit(1)


@app.command()
def bench(depth: Depth = None, evaluation: Evaluation = None) -> None:
    """Run the fixed benchmark, and print its node count and speed."""
    from engine.bench import BENCH_DEPTH, bench

    die_on_ctrl_c()
    print(bench(BENCH_DEPTH if depth is None else depth, evaluation))
