"""What can be looked up. It knows only what it has been given."""

from dataclasses import dataclass, field

from bot.sandbox.model import Json


@dataclass
class Library:
    """Positions go by the first field of their FEN, and answers are in Lichess's form."""

    cloud: dict[str, Json] = field(default_factory=dict)
    explorer: dict[str, Json] = field(default_factory=dict)
    tablebase: dict[str, Json] = field(default_factory=dict)
    # Served under /files/, as by some other site.
    files: dict[str, bytes] = field(default_factory=dict)
