"""How long to avoid a bot after a challenge that came to nothing. Times are wall times."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal

from bot.lichess.limits import DAY_S, SPEEDS
from bot.model.challenges import GameTerms, OutgoingChallenge

HOUR_S = 3600
ANYTHING = ""
# A decline lasts this long for these reasons, a week if it names a kind of game, or else a day.
_DECLINED_FOR_S = {"later": HOUR_S, "nobot": 30 * DAY_S}
_UNANSWERED_FOR_S = 12 * HOUR_S


@dataclass(frozen=True)
class Outcome:
    """How a challenge of ours ended. With `failed` and `withdrawn`, the opponent had no part."""

    kind: Literal["accepted", "declined", "unanswered", "refused", "capped", "failed", "withdrawn"]
    detail: str = ""  # the game's id, the reason for declining, or the server's words
    # This is how long a daily limit still holds: the opponent's for `capped`, ours for `failed`.
    capped_for_s: float = 0

    def __str__(self) -> str:
        return f"{self.kind} ({self.detail})" if self.detail else self.kind


@dataclass(frozen=True)
class CoolDown:
    bot: str
    aspect: str  # what it will not play: `ANYTHING`, a speed, a variant or a mode
    is_firm: bool  # It did not come from a decline, so it applies whatever `challenge_filter` is.
    until: float
    lasts_s: float = 30 * DAY_S

    def bounded(self, now: float) -> "CoolDown":
        """A cool-down that began while the wall clock was ahead starts again from now."""
        return replace(self, until=min(self.until, now + self.lasts_s))


class Eligibility(IntEnum):
    BARRED = 0
    DOUBTFUL = 1
    OPEN = 2


def cool_downs_after(challenge: OutgoingChallenge, outcome: Outcome, now: float) -> list[CoolDown]:
    bot = challenge.opponent
    if outcome.kind == "declined":
        aspects = _declined_aspects(challenge.terms, outcome.detail)
        lasts_s = 7 * DAY_S if aspects else _DECLINED_FOR_S.get(outcome.detail, DAY_S)
        return [
            CoolDown(bot, aspect, False, now + lasts_s, lasts_s) for aspect in aspects or [ANYTHING]
        ]
    firm_s = {"unanswered": _UNANSWERED_FOR_S, "refused": DAY_S, "capped": outcome.capped_for_s}
    if outcome.kind not in firm_s:
        return []
    return [CoolDown(bot, ANYTHING, True, now + firm_s[outcome.kind], firm_s[outcome.kind])]


def _declined_aspects(terms: GameTerms, reason: str) -> list[str]:
    """Whoever finds this clock too fast will find every faster speed so too."""
    rank = SPEEDS.index(terms.speed)
    aspects = {
        "toofast": SPEEDS[1 : rank + 1],
        "tooslow": SPEEDS[rank:],
        "timecontrol": (terms.speed,),
        "rated": (terms.mode,),
        "casual": (terms.mode,),
        "standard": (terms.variant,),
        "variant": (terms.variant,),
    }
    return list(aspects.get(reason, ()))


def eligibility(
    cool_downs: Iterable[CoolDown], terms: GameTerms, challenge_filter: str, now: float
) -> Eligibility:
    """Judge whether a bot with these cool-downs may be challenged on these terms."""
    current = [cool_down for cool_down in cool_downs if cool_down.until > now]
    if any(cool_down.is_firm or challenge_filter == "coarse" for cool_down in current):
        return Eligibility.BARRED
    aspects = (ANYTHING, terms.speed, terms.variant, terms.mode)
    if any(cool_down.aspect in aspects for cool_down in current):
        return Eligibility.BARRED if challenge_filter == "fine" else Eligibility.DOUBTFUL
    return Eligibility.OPEN
