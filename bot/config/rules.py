"""Settings that hold only for some games: the list `rules`."""

from typing import Any

from bot.config.conditions import Conditions
from bot.config.section import Changes, Section, setting

# These are the sections that a rule can change.
PARTS = ("challenge", "engine", "greeting")


class Rule(Section):
    """Each entry of the list has these keys, and later [rules](rules.md) win."""

    name: str = setting("", "What `status` and the log call it, after its number.")
    when: Conditions = Conditions()
    challenge: Changes = setting({}, "Any of that section's keys from `variants` down.")
    engine: Changes = setting({}, "Any of that section's keys.")
    greeting: Changes = setting({}, "Any of that section's keys.")

    is_strict = True
    read_later = PARTS

    @property
    def shown(self) -> dict[str, Any]:
        return {key: value for key, value in self if value and value != Conditions()}

    def sets(self, part: str, key: str) -> bool:
        return key in getattr(self, part)
