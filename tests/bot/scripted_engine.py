"""A UCI engine that notes what it hears, and misbehaves as told by its arguments.

`--heard=FILE` gets each line that it reads. `--on-PLY=FAULT` happens at that ply, and
`--always=FAULT` at every ply. `--once=FAULT` happens only at the first `go` of all its processes.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import chess

FLAGS = dict(argument.removeprefix("--").partition("=")[::2] for argument in sys.argv[1:])
HEARD = Path(FLAGS["heard"])
OPTIONS = """\
option name Hash type spin default 1 min 1 max 64
option name Ponder type check default false
option name Own Book type check default true
option name Style type combo default Solid var Solid var Wild"""


def note(line):
    with HEARD.open("a") as file:
        print(line, file=file)


def say(line):
    print(line, flush=True)


def answer(board, words):
    allowed = words[words.index("searchmoves") + 1 :] if "searchmoves" in words else None
    move = min(allowed or map(str, board.legal_moves))
    board.push_uci(move)
    reply = min(map(str, board.legal_moves), default="")
    board.pop()
    if "silent" not in FLAGS:
        say(f"info depth 7 nodes 99 score {FLAGS.get('score', 'cp 25')} pv {move} {reply}")
    return f"bestmove {move} ponder {reply}"


def misbehave(fault):
    match fault:
        case "exit":
            sys.exit("out of ideas")
        case "crash":
            os.abort()
        case "orphan":
            note(f"pid {subprocess.Popen(['sleep', '600']).pid}")
            sys.exit(3)
        case "hang":
            time.sleep(600)
        case "flood" | "flood-errors" | "endless-line":
            text = "x" * 100 if fault == "endless-line" else "info depth 1 score cp 1 pv a2a3\n"
            while True:
                (sys.stderr if fault == "flood-errors" else sys.stdout).write(text)
        case "illegal":
            say("bestmove a1h8")
        case "nonsense":
            say("bestmove \xff\x1b[2J")
        case "pass":
            say("bestmove 0000")


def fault_at(board):
    if "once" in FLAGS and HEARD.read_text().count("\ngo ") == 1:
        return FLAGS["once"]
    return FLAGS.get(f"on-{board.ply()}", FLAGS.get("always"))


def main():
    note(f"pid {os.getpid()}")
    note(f"cwd {Path.cwd()}")
    note(f"environment {os.environ}")
    print("hello from standard error", file=sys.stderr, flush=True)
    board, held = chess.Board(), None
    for line in sys.stdin:
        note(line.strip())
        match line.split():
            case ["uci"]:
                if "slow-restart" in FLAGS and "\ngo " in HEARD.read_text():
                    time.sleep(600)
                say(f"id name {FLAGS.get('name', 'Scripted 1')}\n{OPTIONS}\nuciok")
            case ["isready"]:
                say("readyok")
            case ["position", *_]:
                start, _, moves = line.partition(" moves ")
                board = chess.Board(start.partition(" fen ")[2] or chess.STARTING_FEN)
                for move in moves.split():
                    board.push_uci(move)
            case ["go", *words] if "ponder" in words or fault_at(board) == "wait":
                held = answer(board, words)
            case ["go", *_] if fault := fault_at(board):
                misbehave(fault)
            case ["go", *words]:
                say(answer(board, words))
                if "exit-after-move" in FLAGS:
                    return
            case ["stop" | "ponderhit"] if held:
                say(held)
                held = None
            case ["quit"] if "ignore-quit" not in FLAGS:
                return


if __name__ == "__main__":
    main()
