"""Checks the bot's moves, clocks and slots as the server sees them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable
from dataclasses import replace

import chess

from bot.config import Assets
from bot.engines.external.engine import ExternalEngine
from bot.engines.external.results import ExternalResult
from bot.engines.interface import SearchJob
from bot.model.reports import EngineFailed, Report
from bot.policy.capacity import Capacity
from bot.sandbox import Game
from bot.sandbox.server import Call
from engine import SearchResult
from lab.simulation import ME, SimulatedEngine, World
from lab.soak.fault_injector import Disruption
from lab.soak.faulty_engine import DEPTH as FAULTY_DEPTH
from lab.soak.records import Ending

# After a fault, this long without another is time enough to recover and move.
RECOVERY_S = 3.0
# A sound bot may spend this share of a turn on noticing a silent stream and on thinking. It cannot
# foresee a fault that then takes all the rest. A turn runs until the sandbox sees the flag, so
# after a suspension it can be longer than the clock was.
SPENDABLE_SHARE = 1 / 3
# With no fault at all, a move needs little more than the longest round trip.
UNDISRUPTED_S = 0.3
# A silent stream or a hanging request can outlast its turn by this much.
AFTERMATH_S = 16.0
# A challenger who has been gone for this long should not get a slot.
LONG_GONE_S = 120.0


def _near(start: float, disruptions: Iterable[Disruption]) -> list[Disruption]:
    """Return the disruptions that can have affected a turn which began at `start`, in order."""
    recent = (disruption for disruption in disruptions if disruption.end > start - AFTERMATH_S)
    return sorted(recent, key=lambda disruption: disruption.start)


def left_time_to_move(start: float, end: float, disruptions: Iterable[Disruption]) -> bool:
    """Tell whether a turn from `start` to `end` had a long enough stretch free of `disruptions`."""
    recent = _near(start, disruptions)
    if not recent:
        return end - start >= UNDISRUPTED_S
    needed_s = RECOVERY_S
    if any(disruption.start < end <= disruption.end + UNDISRUPTED_S for disruption in recent):
        needed_s = max(RECOVERY_S, SPENDABLE_SHARE * (end - start))
    clear_from = start
    for disruption in recent:
        if min(disruption.start, end) - clear_from >= needed_s:
            return True
        clear_from = max(clear_from, disruption.end)
    return end - clear_from >= needed_s


class Audit:
    def __init__(
        self,
        world: World,
        concurrency: int,
        disruptions_of: Callable[[str], list[Disruption]],
        unstored_arenas: Container[str],
    ) -> None:
        """After a kill, no slot can be kept for an arena that was entered on a full disk."""
        self._unstored_arenas = unstored_arenas
        self._world = world
        self._concurrency = concurrency
        self._disruptions_of = disruptions_of
        self._found: defaultdict[str, set[tuple[str, chess.Move]]] = defaultdict(set)
        self._sent: defaultdict[str, set[str]] = defaultdict(set)
        self._turn_began: dict[str, tuple[int, float]] = {}
        self.violations: list[str] = []
        self.excused_flags: list[str] = []
        self.counts: Counter[str] = Counter()
        self.endings: Counter[str] = Counter()
        self.played: dict[str, Ending] = {}
        world.site.on_game_start.append(self._on_start)
        world.sandbox.on_answer.append(self._on_answer)
        world.listeners.append(self._on_report)
        self._watch_engines()

    def _watch_engines(self) -> None:
        note = self._note_result

        class Builtin(SimulatedEngine):
            def __init__(self, capacity: Capacity, assets: Assets) -> None:
                super().__init__(capacity, assets)
                # A substitute is no weaker than the engine that it stands in for.
                self.depth = FAULTY_DEPTH if assets.program else self.depth

            async def search(self, job: SearchJob) -> SearchResult:
                note(job, result := await super().search(job))
                return result

        class External(ExternalEngine):
            async def search(self, job: SearchJob) -> ExternalResult:
                note(job, result := await super().search(job))
                return result

        self._world.host = replace(self._world.host, make_engine=Builtin, external_engine=External)

    def _note_result(self, job: SearchJob, result: SearchResult) -> None:
        if job.game_id in self._turn_began:
            move = chess.Move.from_uci(job.board.uci(result.move, chess960=True))
            self._found[job.game_id].add((job.board.board_fen(), move))

    def _on_report(self, report: Report) -> None:
        if isinstance(report, EngineFailed):
            kinds = {"died": "deaths", "gave": "hangs", "answered": "illegal moves"}
            self.counts[f"engine {kinds.get(report.cause.split()[0], report.cause)}"] += 1

    def _on_start(self, game: Game) -> None:
        timed = [g for g in self._world.site.games_of(ME) if g.terms.limit_s is not None]
        if len(timed) > self._concurrency + (game.terms.arena in self._unstored_arenas):
            self.violations.append(f"{game.id} made {len(timed)} games at once")
        offer, now = self._world.site.challenges.get(game.id), self._world.clock.now()
        if offer and offer.is_offline(now - LONG_GONE_S):
            self.violations.append(f"{game.id} went to a challenger who had long left")
        self.counts["arena games"] += bool(game.terms.arena)
        game.watchers.append(lambda: self._on_state(game))
        self._on_state(game)

    def _on_state(self, game: Game) -> None:
        if game.is_over:
            self._judge_end(game)
        elif self._turn_began.get(game.id, (None,))[0] != len(game.moves):
            self._turn_began[game.id] = (len(game.moves), self._world.clock.now())

    def _judge_end(self, game: Game) -> None:
        _, began_at = self._turn_began.pop(game.id)
        self._found.pop(game.id, None)
        self._sent.pop(game.id, None)
        self.played[game.id] = Ending.of(game)
        is_our_flag = (
            game.status in ("outoftime", "noStart") and game.players[game.board.turn] == ME
        )
        is_lost = game.winner == (not game.color_of(ME))
        self.endings["our flag" if is_our_flag else f"{'lost by ' * is_lost}{game.status}"] += 1
        if is_lost and game.status == "resign":
            self.violations.append(f"{game.id} was resigned")
        if is_our_flag:
            self._judge_flag(game, began_at)

    def _judge_flag(self, game: Game, began_at: float) -> None:
        now, terms = self._world.clock.now(), game.terms
        disruptions = self._disruptions_of(game.id)
        had_time = left_time_to_move(began_at, now, disruptions)
        faults = ", ".join(
            f"{disruption.start - began_at:.1f} to {disruption.end - began_at:.1f} s"
            for disruption in _near(began_at, disruptions)
        )
        (self.violations if had_time else self.excused_flags).append(
            f"{game.id} ({terms.limit_s}+{terms.increment_s} s) was lost on time at move"
            f" {game.board.fullmove_number}, with {now - began_at:.2f} s for it"
            f" (faults: {faults or 'none'})"
        )

    def _on_answer(self, call: Call) -> None:
        if call.status == 429:
            self.violations.append(f"{call.path} got a 429 that was not injected")
        elif call.route == "move":
            self._on_move(call)

    def _on_move(self, call: Call) -> None:
        game_id, _, uci = call.path.split("/")[-3:]
        if game_id not in self._turn_began:
            return  # The game is over.
        if call.status == 200:
            self.counts["moves"] += 1
            self._sent[game_id].add(uci)
            self._judge_move(self._world.site.rooms[game_id].game)
        elif uci in self._sent[game_id]:
            self.counts["repeats that the server refused"] += 1
        else:
            self.violations.append(f"{game_id} got the illegal move {uci}")

    def _judge_move(self, game: Game) -> None:
        """Detect a move that landed a turn late, by the fact that no search found it there."""
        before = game.board.copy(stack=1)
        move = before.pop()
        if (before.board_fen(), move) not in self._found[
            game.id
        ] and before.legal_moves.count() > 1:
            self.violations.append(f"{game.id} got {move}, which was meant for another position")
