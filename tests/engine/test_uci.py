import queue
import shutil
import subprocess
import sys
from pathlib import Path

import chess
import chess.engine
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Book, Engine, PositionError
from engine.bench import bench
from engine.uci.session import Session
from tests.engine.helpers import KIWIPETE, board_after, entry, zeitnot
from tests.engine.networks import uniform_network

COMMAND = [sys.executable, "-m", "engine.uci"]


@pytest.fixture(scope="module")
def client():
    with chess.engine.SimpleEngine.popen_uci(COMMAND, timeout=60) as client:
        yield client


class Conversation:
    def __init__(self):
        self.output = queue.Queue()
        self.session = Session(lambda text: [self.output.put(line) for line in text.split("\n")])

    def ask(self, commands, until):
        for line in commands.split("\n"):
            self.session.handle(line)
        lines = [self.output.get(timeout=60)]
        while not lines[-1].startswith(until):
            lines.append(self.output.get(timeout=60))
        return lines


@pytest.fixture
def uci():
    conversation = Conversation()
    yield conversation
    conversation.session.quit()


@pytest.mark.parametrize(
    "limit",
    [
        chess.engine.Limit(depth=4),
        chess.engine.Limit(nodes=2000),
        chess.engine.Limit(time=0.02),
        chess.engine.Limit(white_clock=0.5, black_clock=0.5, white_inc=0.01, black_inc=0.01),
        chess.engine.Limit(white_clock=0.05, black_clock=0.05, remaining_moves=1),
    ],
)
def test_every_limit_ends_in_a_move_with_full_information(client, limit):
    played = client.play(chess.Board(KIWIPETE), limit, info=chess.engine.INFO_ALL)
    assert played.move == played.info["pv"][0]
    assert {"depth", "seldepth", "score", "nodes", "nps", "hashfull", "time"} <= set(played.info)


def test_winning_chances_are_shown_on_request_and_only_for_standard_chess(uci):
    def chances(commands):
        words = uci.ask(f"{commands}\ngo depth 4", until="bestmove")[-2].split()
        return [int(n) for n in words[words.index("wdl") + 1 :][:3]] if "wdl" in words else None

    assert chances("position startpos") is None
    wins, draws, losses = chances("setoption name UCI_ShowWDL value true")
    assert draws > wins > losses > 0
    assert chances("position fen 4k3/pp6/8/8/8/8/PP6/Q3K3 b") == [0, 0, 1000]
    assert chances("position fen 7k/8/6K1/8/8/8/8/R7 w") == [1000, 0, 0]
    assert chances("setoption name UCI_Variant value atomic\nposition startpos") is None


def test_with_contempt_it_plays_on_where_it_would_otherwise_repeat(uci):
    def best_move_with(contempt):
        commands = [
            f"setoption name Contempt value {contempt}",
            "position startpos moves g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1",
            "go btime 60000 depth 8 searchmoves f6g8 h8g8",
        ]
        return uci.ask("\n".join(commands), until="bestmove")[-1].split()[1]

    assert (best_move_with(0), best_move_with(100)) == ("f6g8", "h8g8")


def test_with_tablebases_each_line_has_the_certain_result_of_its_own_move(uci, own_syzygy):
    options = {"UCI_ShowWDL": "true", "SyzygyPath": own_syzygy, "MultiPV": 2}
    commands = [f"setoption name {name} value {value}" for name, value in options.items()]
    commands += ["position fen 8/8/8/4k3/8/8/8/K2R4 w", "go depth 3 searchmoves d1d2 d1d4"]
    *_, winning, drawing, _ = uci.ask("\n".join(commands), until="bestmove")
    assert " wdl 1000 0 0 " in winning
    assert " wdl 0 1000 0 " in drawing
    alone = uci.ask("go depth 3 searchmoves d1d4", until="bestmove")[-2]
    assert " wdl 0 1000 0 " in alone


def test_a_search_with_little_time_reports_only_its_result(uci):
    assert len(uci.ask("go wtime 2000 btime 2000 depth 6", until="bestmove")) == 2
    assert len(uci.ask("go wtime 200000 btime 200000 depth 6", until="bestmove")) > 6


def test_a_chess960_game_can_be_played(client):
    board = chess.Board.from_chess960_pos(77)
    while board.ply() < 60 and not board.is_game_over():
        board.push(client.play(board, chess.engine.Limit(depth=3)).move)
    assert board.ply() > 20


def test_isready_and_stop_are_answered_during_a_search(uci):
    uci.ask("go infinite", until="info depth 3")
    assert not any(line.startswith("bestmove") for line in uci.ask("isready", until="readyok"))
    assert uci.ask("stop", until="bestmove")[-1].split()[1] != "(none)"


def test_an_infinite_search_that_runs_out_of_depth_waits_for_stop(uci):
    uci.ask("position fen 7k/8/8/8/8/8/8/K7 w - - 0 1\ngo infinite", until="info depth 100")
    assert not any(line.startswith("bestmove") for line in uci.ask("isready", until="readyok"))
    uci.ask("stop", until="bestmove")


def test_perft_lists_each_move_and_ends_with_the_total(uci):
    lines = uci.ask("position startpos moves e2e4\ngo perft 3", until="Nodes")
    assert "e7e5: 835" in lines
    assert lines[-1] == "Nodes searched: 13160"


def test_an_endless_perft_can_be_stopped(uci):
    assert uci.ask("go perft 15\nstop", until="info") == ["info string perft was stopped"]


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ("fen 8/8/8/8/8/8/8/8 w - - 0 1", "no king"),
        ("startpos moves e2e5", "'e2e5' is not a legal move"),
        ("startpos moves 0000", "'0000' is not a legal move"),
        ("fen R6k/8/7K/8/8/8/8/8 b - - 0 1", "checkmate"),
    ],
)
def test_a_position_without_a_move_gets_none_rather_than_a_stale_one(uci, position, cause):
    lines = uci.ask(f"position {position}\ngo depth 1", until="bestmove")
    assert cause in lines[0]
    assert lines[-1] == "bestmove (none)"


def test_a_bad_option_is_reported(uci):
    assert "from 1 to" in uci.ask("setoption name Hash value 0", until="info")[0]
    assert "no such option" in uci.ask("setoption name Hush value 1", until="info")[0]


VOCABULARY = """uci isready setoption name value Hash Threads UCI_Chess960 true position startpos
fen moves e2e4 e7e5 go depth nodes movetime wtime btime winc movestogo perft infinite ponder
ponderhit searchmoves mate stop ucinewgame 0 1 2 -5 99999999999999999999 1e9 8/8/8/8/8/8/8/8 w -"""
WORDS = VOCABULARY.split()


@settings(max_examples=60)
@given(st.lists(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=7), max_size=12))
def test_any_lines_leave_it_able_to_play(lines):
    uci = Conversation()
    for words in lines:
        uci.session.handle(" ".join(words))
    uci.session.handle("stop")
    uci.session.finish()
    said = list(uci.output.queue)
    uci.output.queue.clear()
    answer = uci.ask("position startpos\ngo depth 1", until="bestmove")[-1]
    uci.session.quit()
    assert chess.Move.from_uci(answer.split()[1]) in chess.Board().legal_moves
    assert not [line for line in said if "Error(" in line]


def test_piped_input_with_binary_and_oversized_lines_is_answered_to_the_end():
    script = b"\xef\xbb\xbfuci\r\n\xff\x00\xfe\n" + b"go " * 100_000 + b"\njunk go depth 5\n"
    run = subprocess.run(COMMAND, input=script, capture_output=True, check=True)
    assert b"uciok" in run.stdout
    assert run.stdout.count(b"bestmove") == 1
    assert b"info depth 5" in run.stdout
    assert not run.stderr


@pytest.mark.parametrize(
    "start", [b"position startpos moves ", b" " * 200_000 + b"position "], ids=["moves", "spaces"]
)
def test_go_after_an_oversized_position_does_not_answer_for_the_one_before(start):
    oversized = start + b"g1f3 g8f6 f3g1 f6g8 " * 10_000
    script = b"position startpos\n" + oversized + b"\ngo depth 1\nposition startpos\ngo depth 1\n"
    said = subprocess.run(COMMAND, input=script, capture_output=True, check=True).stdout.decode()
    refused, played = (line for line in said.splitlines() if line.startswith("bestmove"))
    assert "ignored a line of more than" in said
    assert refused == "bestmove (none)" != played


@pytest.mark.parametrize(("chess960", "answer"), [("false", "e1g1"), ("true", "e1h1")])
@pytest.mark.parametrize("rights", ["AH", "KQ"])
@pytest.mark.parametrize("castling", ["e1g1", "e1h1"])
def test_castling_is_read_in_both_spellings_and_written_in_the_guis(
    uci, chess960, answer, rights, castling
):
    uci.session.handle(f"setoption name UCI_Chess960 value {chess960}")
    position = f"position fen 5k2/8/8/8/8/8/8/R3K2R w {rights} - 0 1"
    lines = uci.ask(f"{position}\ngo depth 1 searchmoves {castling} a2a3", until="bestmove")
    assert lines[-1].split()[1] == answer
    counts = uci.ask(f"{position} moves {castling} f8e8\ngo perft 1", until="Nodes")
    assert {"g1h1: 1", "f1f8: 1"} <= set(counts)


def test_a_weights_file_changes_the_evaluation_and_a_bad_one_changes_nothing(uci):
    assert "cannot read" in uci.ask("setoption name WeightsFile value no such", until="info")[0]
    uci.session.handle("setoption name WeightsFile value material-only")
    lines = uci.ask("position fen 4k3/pp6/8/8/8/8/PP6/R3K3 w - -\ngo depth 1", until="bestmove")
    assert 450 <= int(lines[0].split(" cp ")[1].split()[0]) <= 550


def test_multipv_searchmoves_and_mate_through_a_client(client):
    moves = [chess.Move.from_uci(move) for move in ("a2a3", "h2h4", "e2e4")]
    lines = client.analyse(chess.Board(), chess.engine.Limit(depth=6), multipv=5, root_moves=moves)
    scores = [line["score"].white() for line in lines]
    assert scores == sorted(scores, reverse=True)
    assert {line["pv"][0] for line in lines} == set(moves)
    mate = client.analyse(chess.Board("7k/8/5K2/8/8/8/8/R7 w"), chess.engine.Limit(mate=2))
    assert mate["score"].white() == chess.engine.Mate(2)


def test_a_client_can_ponder_through_hits_and_misses(client):
    board, limit = chess.Board(), chess.engine.Limit(white_clock=1, black_clock=1)
    for turn in range(6):
        played = client.play(board, limit, ponder=True)
        board.push(played.move)
        board.push(played.ponder if turn % 2 and played.ponder else next(iter(board.legal_moves)))
    assert board.ply() == 12


def test_a_pondering_search_answers_only_after_ponderhit(uci):
    uci.ask("go ponder depth 2 wtime 1000 btime 1000", until="info depth 2")
    assert not any(line.startswith("bestmove") for line in uci.ask("isready", until="readyok"))
    uci.ask("ponderhit", until="bestmove")


def test_a_long_search_reports_bounds(uci, monkeypatch):
    monkeypatch.setattr("engine.search.threads.BOUNDS_AFTER_MS", 0)
    lines = uci.ask(f"position fen {KIWIPETE}\ngo depth 12", until="bestmove")
    assert any("lowerbound" in line or "upperbound" in line for line in lines)


def test_options_for_threads_level_and_tablebases_take_effect(uci, tmp_path):
    assert (
        "no Syzygy tablebases" in uci.ask(f"setoption name SyzygyPath value {tmp_path}", "info")[0]
    )
    uci.session.handle("setoption name Threads value 2")
    lines = uci.ask("setoption name Level value 1\ngo depth 20", until="bestmove")
    assert not lines[-2].startswith("info depth 20 ")


def test_uci_elo_counts_only_with_limit_strength(uci):
    def first_moves():
        return {uci.ask("ucinewgame\ngo depth 2", until="bestmove")[-1] for _ in range(40)}

    uci.session.handle("setoption name UCI_Elo value 900")
    assert len(first_moves()) == 1
    uci.session.handle("setoption name UCI_LimitStrength value true")
    assert len(first_moves()) > 1
    assert "from 600 to 2400" in uci.ask("setoption name UCI_Elo value 3000", "info")[0]


@pytest.mark.parametrize("limits", ["btime 1000", "winc 0", "movestogo 5"])
def test_piped_input_ends_whatever_the_limits(limits):
    assert "bestmove" in zeitnot("uci", input=f"go {limits}\n", timeout=60).stdout


def test_a_position_that_extends_the_last_is_the_same_as_a_fresh_one():
    games = ["e2e4", "e2e4 e7e5 d1h5", "e2e4 e7e5 d1h5 a1a8", "e2e4 e7e5 d1h5 b8c6", "e2e4 e7e5"]
    commands = [f"position startpos moves {moves}\ngo perft 2\n" for moves in games]
    one_by_one = zeitnot("uci", input="position startpos\n".join(commands)).stdout
    assert one_by_one.count("Nodes searched") == 4
    assert zeitnot("uci", input="".join(commands)).stdout == one_by_one


def test_a_fractional_time_is_a_limit(uci):
    lines = uci.ask("position startpos\ngo movetime 10.5 wtime 1000.0", "bestmove")
    assert not any("ignored" in line for line in lines)


def test_a_book_that_vanishes_costs_neither_the_move_nor_other_options(uci, tmp_path):
    book = Path(shutil.copy(Book().path, tmp_path))
    options = f"setoption name BookFile value {book}\nsetoption name OwnBook value true"
    uci.ask(f"{options}\nisready", "readyok")
    book.unlink()
    assert uci.ask("setoption name Hash value 2\nisready", "readyok") == ["readyok"]
    lines = uci.ask("position startpos\ngo depth 2", "bestmove")
    assert "cannot read the book" in lines[0]
    assert chess.Board().parse_uci(lines[-1].split()[1])


def test_isready_after_a_stop_waits_for_the_move(uci):
    uci.ask("position startpos\ngo infinite", "info")
    assert uci.ask("stop\nisready", "readyok")[-2].startswith("bestmove")


def test_the_network_file_and_the_evaluation_choose_what_plays(uci, tmp_path):
    def score_after(option):
        uci.ask(f"setoption name {option}\nucinewgame\nisready", "readyok")
        lines = uci.ask("position startpos\ngo depth 1", "bestmove")
        return int(lines[-2].partition(" score cp ")[2].split()[0])

    (tmp_path / "my own.nn").write_bytes(uniform_network(0, 0, output_bias=777))
    assert score_after(f"NetworkFile value {tmp_path / 'my own.nn'}") < -700
    assert abs(score_after("Evaluation value classical")) < 100


def test_the_tablebases_verdict_and_their_gaps_are_told(uci, own_syzygy, tmp_path):
    for suffix in ("rtbw", "rtbz"):
        shutil.copy(own_syzygy / f"KRvK.{suffix}", tmp_path)
    uci.ask(f"setoption name SyzygyPath value {tmp_path}\nisready", "readyok")
    known = uci.ask("position fen 8/8/8/4k3/8/8/8/R3K3 w\ngo depth 1", "bestmove")
    assert "info string tablebases: win" in known
    unknown = uci.ask("position fen 8/8/8/4k3/8/8/8/1Q2K3 w\ngo depth 1", "bestmove")
    assert unknown[0].startswith("info string a Syzygy file is missing")


def test_a_book_move_does_not_throw_a_win_away_by_repetition(uci, tmp_path):
    start, moves = "4k3/8/8/8/8/8/8/Q3K3 b - - 0 1", "e8e7 a1a2 e7e8 a2a1 e8e7 a1a2 e7e8"
    (tmp_path / "book.bin").write_bytes(entry(board_after(start, moves), "a2a1", 1))
    options = (
        f"setoption name BookFile value {tmp_path}/book.bin\nsetoption name OwnBook value true"
    )
    first = uci.ask(f"{options}\nposition fen {start} moves e8d8 a1a2 d8e8\ngo depth 6", "bestmove")
    again = uci.ask(f"position fen {start} moves {moves}\ngo depth 6", "bestmove")
    assert "a2a1" not in (first[-1].split()[1], again[-1].split()[1])
    fresh = uci.ask("position fen 4k3/8/8/8/8/8/Q7/4K3 w - - 0 1\ngo depth 6", "bestmove")
    assert fresh[-2:] == ["info string book move", "bestmove a2a1"]


def test_clear_hash_makes_the_next_search_start_afresh(uci):
    def nodes(before=""):
        return uci.ask(f"{before}\ngo depth 8", "bestmove")[-2].split(" nodes ")[1].split()[0]

    assert "option name Clear Hash type button" in uci.ask("uci", "uciok")
    first, again = nodes(), nodes()
    assert first == nodes("setoption name clear hash") != again


def test_d_eval_and_bench_answer_at_the_prompt(uci):
    board = board_after("startpos", "e2e4 f7f6 d1h5")
    shown = uci.ask("position startpos moves e2e4 f7f6 d1h5\nd", "Checkers")
    assert shown[3] == "5  . . . . . . . Q"
    assert (shown[-3], shown[-1]) == (f"Fen: {board.fen()}", "Checkers: h5")
    white_cp = -Engine(hash_mb=1).evaluate(board)
    assert uci.ask("eval", "Static") == [f"Static evaluation: {white_cp / 100:+.2f} (White's side)"]
    assert uci.ask("bench 2\nisready", "readyok")[0].startswith(f"{bench(2).nodes} nodes ")
    assert "error: bench takes a depth" in uci.ask("bench deep", "info")[0]
    assert uci.ask("d eval isready", "Checkers")[-1] == "Checkers: h5"


def test_zeitnot_uci_needs_no_argument_and_takes_a_command():
    program = str(Path(sys.executable).with_name("zeitnot-uci"))
    assert subprocess.check_output([program], input="uci\n", text=True).endswith("uciok\n")
    assert subprocess.check_output([program, "bench", "1"], text=True).endswith(" nps\n")


@pytest.mark.parametrize("evaluation", ["network", "classical"])
@pytest.mark.parametrize("turn", "wb")
def test_evaluate_gives_the_static_score_for_the_side_to_move(evaluation, turn):
    board, player = (
        chess.Board(f"r3k3/pp6/8/8/8/8/PPP5/RQ2K3 {turn}"),
        Engine(1, evaluation=evaluation),
    )
    explained = player.explain(board, search=False)
    white_cp = explained.network.score if evaluation == "network" else explained.total
    assert player.evaluate(board) == (white_cp if turn == "w" else -white_cp) != 0
    with pytest.raises(PositionError):
        player.evaluate(chess.Board(None))
