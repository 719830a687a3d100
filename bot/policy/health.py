"""Whether the daemon is doing its job."""

from bot.snapshot import Snapshot


def ailments(snapshot: Snapshot) -> list[str]:
    """Empty when all is well."""
    stream = [] if snapshot.connected else ["the event stream is down"]
    return stream + [f"game {game_id} is stuck in a search" for game_id in snapshot.stuck_games]
