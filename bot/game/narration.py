"""A game's lines in the log."""

import chess
import structlog

from bot.events import ChatLine
from bot.game.state import Game
from bot.reports import GameEnded, MovePlayed

log = structlog.get_logger()

# Lichess's own notices are longer than the lines that it takes from users.
LONGEST_CHAT_LINE = 400


def log_start(game: Game) -> None:
    color = chess.COLOR_NAMES[game.color]
    log.info(
        "playing", game=game.id, color=color, opponent=game.opponent.label, ply=len(game.moves)
    )


def log_move(played: MovePlayed) -> None:
    search = played.choice.search
    found: dict[str, object] = {"source": played.choice.source}
    if search:
        found = {
            "score": played.choice.assessment.score_text,
            "depth": search.depth,
            "nodes": search.nodes,
        }
    log.info(
        "move",
        game=played.game_id,
        ply=played.ply + 1,
        move=played.choice.move.uci(),
        **found,
        think_ms=round(played.think_ms),
        lag_ms=None if played.lag_ms is None else round(played.lag_ms),
        clock_ms=played.clock_ms,
    )


def log_chat(game_id: str, line: ChatLine) -> None:
    text = line.text[:LONGEST_CHAT_LINE]
    log.info("chat", game=game_id, room=line.room, user=line.username, text=text)


def log_end(ended: GameEnded) -> None:
    log.info("game over", game=ended.game_id, result=ended.result, status=ended.status)
