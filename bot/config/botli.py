"""Recognises the config of BotLi, another bridge to Lichess, whose keys differ from ours."""

from collections.abc import Iterable

from bot.config.reader import UnknownKey

# From its old layout, with one `engine`, and from its new one.
_OWN_KEYS = {
    "books",
    "bot_modes",
    "bullet_with_increment_only",
    "engines",
    "human_modes",
    "messages",
    "move_overhead_multiplier",
    "offer_draw",
    "opening_books",
    "types",
}
# Fewer may be what a fork of lichess-bot has added, or what is left after a move from BotLi.
_ENOUGH = 3

ADVICE = (
    "is a BotLi config, and Zeitnot reads lichess-bot's keys. Write a new file with"
    " `zeitnot init --config FILE`; docs/from-lichess-bot.md translates BotLi's keys"
)


def is_botli(unknown_keys: Iterable[UnknownKey]) -> bool:
    return len(_OWN_KEYS & {unknown.key for unknown in unknown_keys}) >= _ENOUGH
