"""The least that a bot on berserk and python-chess can be: the peer of the daemon's benchmarks.

It takes the arguments of `zeitnot run`, and plays the first legal move in one game at a time.
"""

import os
import sys
from pathlib import Path

import berserk
import chess
import yaml


def play(client: berserk.Client, game_id: str, colour: chess.Color) -> None:
    board = chess.Board()
    for event in client.bots.stream_game_state(game_id):
        if event["type"] == "gameFull":
            board = chess.Board(event["initialFen"])
        state = event.get("state", event)
        for move in state["moves"].split()[len(board.move_stack) :]:
            board.push_uci(move)
        if state["status"] == "started" and board.turn == colour:
            client.bots.make_move(game_id, next(iter(board.legal_moves)).uci())


def main() -> None:
    url = yaml.safe_load(Path(sys.argv[-1]).read_text())["url"]
    client = berserk.Client(berserk.TokenSession(os.environ["LICHESS_BOT_TOKEN"]), url)
    for event in client.bots.stream_incoming_events():
        if event["type"] == "gameStart":
            play(client, event["game"]["gameId"], event["game"]["color"] == "white")


if __name__ == "__main__":
    main()
