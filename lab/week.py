"""A week of matchmaking in simulated time: the real daemon, among 200 bots and a few people."""

import asyncio
import logging
import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, NoReturn

import structlog
import typer

from bot.common.tasks import Scope
from bot.lichess.limits import DAY_S
from bot.sandbox import Game, Residents, SparringPartner, Temper, Terms, User
from bot.sandbox.model import Challenge
from bot.sandbox.server import Call
from lab.errors import run_command
from lab.simulation import ME, SimulatedClock, World

# There is one slot, so that people and matchmaking compete for it.
SETTINGS = {
    "abort_time": 600,  # The opponents are slow over their first move too.
    "matchmaking": {
        "allow_matchmaking": True,
        "challenge_timeout": 1,
        "challenge_initial_time": [600, 900],
        "challenge_increment": [0, 5],
    },
}
BOTS = 200
REASONS = ("generic", "later", "noBot", "tooFast", "tooSlow", "timeControl", "casual", "variant")
# A game lasts about as long as one of 3+2. The opponent makes a few slow moves, and then resigns.
GAME_S = (240, 600)
PERSON_EVERY_S = 2 * 3600
QUARTER_S = DAY_S // 4

LEAST_GAMES_A_DAY = 90
# An even share is 24.
GAMES_A_QUARTER = range(18, 31)
LONGEST_WAIT_S = 600


@dataclass
class Week:
    days: float
    bot_games_at: list[float] = field(default_factory=list)
    challenges_at: list[float] = field(default_factory=list)
    answers: Counter[str] = field(default_factory=Counter)
    throttled: int = 0
    people: int = 0
    waits_s: list[float] = field(default_factory=list)  # of the people who got their game
    crowded_out: int = 0  # people who got none, while another person had the slot

    def per(self, period_s: int, moments: list[float]) -> list[int]:
        counts = Counter(int(at // period_s) for at in moments)
        return [counts[period] for period in range(int(self.days * DAY_S // period_s))]

    def misses(self) -> list[str]:
        daily, quarterly = (self.per(span, self.bot_games_at) for span in (DAY_S, QUARTER_S))
        targets = {
            "too few games in a day": all(games >= LEAST_GAMES_A_DAY for games in daily),
            "the games are not spread": all(games in GAMES_A_QUARTER for games in quarterly),
            "a request got a 429": not self.throttled,
            "a person was not served": len(self.waits_s) + self.crowded_out == self.people,
        }
        return [miss for miss, is_met in targets.items() if not is_met]


def simulate(days: float, seed: int) -> Week:
    random.seed(seed)
    week, clock = Week(days), SimulatedClock()
    with TemporaryDirectory() as folder:
        clock.run(_Simulation(World(clock, Path(folder)), random.Random(seed), week).run())
    return week


class _Simulation:
    """Counts games and challenges as the server sees them. Half of the bots accept."""

    def __init__(self, world: World, rng: random.Random, week: Week) -> None:
        self._world = world
        self._site = world.site
        self._rng = rng
        self._week = week
        self._residents = Residents(self._site, SparringPartner(think_s=120, slip_rate=0, rng=rng))
        self._capped: list[User] = []
        self._asked_at: dict[str, float] = {}  # of the people who have no game yet
        self._people_started_at: list[float] = []
        self._ours: list[Challenge] = []
        self._site.on_challenge.append(self._on_challenge)
        self._site.on_game_start.append(self._on_game_start)
        world.sandbox.on_answer.append(self._on_answer)

    async def run(self) -> None:
        self._add_bots()
        scope = Scope()
        async with self._world:
            await self._world.start(**SETTINGS)
            scope.spawn(self._send_people())
            await scope.run(self._run_the_days())
        self._week.answers.update(offer.status for offer in self._ours)
        self._week.crowded_out = sum(
            any(0 <= at - asked_at <= LONGEST_WAIT_S for at in self._people_started_at)
            for asked_at in self._asked_at.values()
        )

    def _add_bots(self) -> None:
        kinds = cycle(["accepts", "declines", "accepts", "ignores", "accepts", "capped"])
        tempers = {"declines": Temper.DECLINES, "ignores": Temper.IGNORES}
        for number, kind in zip(range(BOTS), kinds, strict=False):
            bot = User(f"Bot{number}", "BOT", self._rng.randint(1200, 2800))
            self._residents.add(bot, tempers.get(kind, Temper.ACCEPTS), self._rng.choice(REASONS))
            self._capped += [bot] * (kind == "capped")

    async def _run_the_days(self) -> None:
        """Every other noon the daemon is killed, so that its quotas must come from its file."""
        for hour in range(round(self._week.days * 24)):
            for bot in self._capped:
                self._site.limits.use_up_bot_games(bot)
            if hour % 48 == 12:
                await self._world.kill()
                await self._world.start(**SETTINGS)
            await self._world.clock.sleep_until((hour + 1) * 3600)

    async def _send_people(self) -> NoReturn:
        while True:
            await asyncio.sleep(self._rng.expovariate(1 / PERSON_EVERY_S))
            if self._world.clock.now() + LONGEST_WAIT_S < self._week.days * DAY_S:
                self._week.people += 1
                person = self._residents.add(User(f"Person{self._week.people}"))
                offer = self._site.challenge(person, ME, Terms(600, 5))
                self._asked_at[offer.id] = self._world.clock.now()

    def _on_challenge(self, offer: Challenge) -> None:
        self._ours += [offer] * (offer.challenger == ME)

    def _on_game_start(self, game: Game) -> None:
        now = self._world.clock.now()
        if game.id in self._asked_at:
            self._week.waits_s.append(now - self._asked_at.pop(game.id))
            self._people_started_at.append(now)
        else:
            self._week.bot_games_at.append(now)
        lasts_s = self._rng.uniform(*GAME_S)
        asyncio.get_running_loop().call_later(lasts_s, game.end, "resign", game.color_of(ME))

    def _on_answer(self, call: Call) -> None:
        self._week.throttled += call.status == 429
        if call.route == "challenge":
            self._week.challenges_at.append(call.at)
            self._week.answers["refused as capped"] += call.status == 400


def main(
    days: Annotated[int, typer.Option(min=1)] = 7, seed: Annotated[int, typer.Option()] = 1
) -> None:
    """Simulate matchmaking against Lichess's daily limits. Exits with 1 if a target is missed."""
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))
    week = simulate(days, seed)
    quarterly, waits_s = week.per(QUARTER_S, week.bot_games_at), sorted(week.waits_s) or [0]
    print("games against bots, by day:", *week.per(DAY_S, week.bot_games_at))
    print(f"in each six hours: {min(quarterly)} to {max(quarterly)}")
    print("challenges, by day:", *week.per(DAY_S, week.challenges_at))
    print("their answers:", ", ".join(f"{n} {answer}" for answer, n in week.answers.most_common()))
    print("answers with status 429:", week.throttled)
    print(
        f"people served: {len(week.waits_s)} of {week.people}, and {week.crowded_out} lost the slot"
        " to another person;"
        f" median wait {waits_s[len(waits_s) // 2]:.0f} s, longest {waits_s[-1]:.0f} s"
    )
    for miss in week.misses():
        print(f"MISSED: {miss}")
    raise typer.Exit(1 if week.misses() else 0)


if __name__ == "__main__":
    run_command(main)
