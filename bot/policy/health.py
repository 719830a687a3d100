"""Whether the daemon is doing its job."""

from bot.snapshot import Snapshot


def ailments(snapshot: Snapshot) -> list[str]:
    """Empty when all is well."""
    stream = [] if snapshot.connected else ["the event stream is down"]
    stuck = [f"game {game_id} is stuck in a search" for game_id in snapshot.stuck_games]
    cut_off = [f"game {game_id} is cut off from the server" for game_id in snapshot.cut_off_games]
    return stream + stuck + cut_off
