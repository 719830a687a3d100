"""Which lines of the chat get a reply, and who may hear what."""

from dataclasses import dataclass

from bot.lichess.events import ChatLine, Player
from bot.policy.token_bucket import TokenBucket

ANALYSIS_COMMANDS = ("eval", "pv")
ADVICE_COMMANDS = ("why", "threat", "hint")
STRENGTH_COMMANDS = ("rating", "level", "easier", "harder")
_OTHER_COMMANDS = ("help", "name", "queue", "wait", "ping", "review")
COMMANDS = (*_OTHER_COMMANDS, *STRENGTH_COMMANDS, *ANALYSIS_COMMANDS, *ADVICE_COMMANDS)
# This limits the replies in each room of each game.
REPLIES = TokenBucket(burst=10, interval_s=5)


@dataclass(frozen=True)
class Command:
    name: str
    argument: str


def read_command(line: ChatLine, own_id: str) -> Command | None:
    """An unknown command gets no reply, so that two bots cannot keep each other talking."""
    word, _, argument = line.text.strip().lower().partition(" ")
    name = {"commands": "help"}.get(word[1:], word[1:])
    if line.username.lower() in (own_id, "lichess") or word[:1] != "!" or name not in COMMANDS:
        return None
    return Command(name, argument.strip())


def is_from_opponent(line: ChatLine, opponent: Player) -> bool:
    return line.room == "player" or bool(opponent.id and line.username.lower() == opponent.id)


def may_hear_analysis(line: ChatLine, opponent: Player, is_rated: bool) -> bool:
    """A bot's stream carries the spectators' chat as well, so it would hear what they are told."""
    return not is_rated or not (is_from_opponent(line, opponent) or opponent.is_bot)
