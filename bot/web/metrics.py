"""/healthz, and /metrics with counters from the daemon's reports and gauges from its snapshot."""

from contextlib import suppress
from http import HTTPStatus
from typing import get_args

from aiohttp import web
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from bot.model.records import Source
from bot.model.reports import EngineFailed, GameEnded, MovePlayed, Report, StreamLost, Throttled
from bot.model.snapshot import Snapshot
from bot.web.daemon_link import DaemonLink

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)

_GAUGES = {
    "event_stream_up": "1 while the event stream is open and alive.",
    "games_running": "Games whose stream is being followed.",
    "slots_taken": "Slots held by games and by accepted challenges.",
    "correspondence_waiting": "Correspondence games whose stream is closed until the next check.",
    "challenges_queued": "Challenges that wait for a slot.",
    "bot_games_left": "Of Lichess's daily limit on games between bots.",
    "challenge_points_left": "Of Lichess's daily limit on challenges.",
    "paused": "1 while no new game is taken.",
    "lag_budget_seconds": "What is set aside for each move's lag.",
    "nodes_per_second": "The speed of the latest search.",
}


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._gauges = {
            name: Gauge(f"zeitnot_{name}", text, registry=self._registry)
            for name, text in _GAUGES.items()
        }
        self._games = self._counter("games", "Finished games.", "result")
        self._moves = self._counter("moves", "Moves played.", "source")
        self._reconnections = self._counter("reconnections", "Streams opened again.", "stream")
        self._throttled = self._counter("rate_limited", "Answers with status 429.")
        self._engine_failures = self._counter("engine_failures", "Of external engines.")
        self._think = self._histogram("think", "From a position's arrival to sending the move.")
        self._latency = self._histogram("move_latency", "From sending a move to its echo.")
        self._lag = self._histogram("lag", "What the server charged beyond the thinking.")
        # A series that appears only with its first event hides that event from rate().
        for counter, labels in (
            (self._games, ("win", "loss", "draw", "aborted")),
            (self._moves, get_args(Source)),
            (self._reconnections, ("events", "game")),
        ):
            for label in labels:
                counter.labels(label)

    def record(self, report: Report) -> None:
        match report:
            case MovePlayed():
                self._record_move(report)
            case GameEnded():
                self._games.labels(report.result).inc()
            case EngineFailed():
                self._engine_failures.inc()
            case StreamLost():
                self._reconnections.labels(report.stream).inc()
            case Throttled():
                self._throttled.inc()

    def render(self, snapshot: Snapshot | None) -> bytes:
        self._gauges["event_stream_up"].set(bool(snapshot and snapshot.connected))
        if snapshot:
            self._gauges["games_running"].set(len(snapshot.games))
            self._gauges["slots_taken"].set(snapshot.slots_taken)
            self._gauges["correspondence_waiting"].set(snapshot.correspondence_waiting)
            self._gauges["challenges_queued"].set(len(snapshot.queue))
            self._gauges["bot_games_left"].set(snapshot.bot_games.left)
            self._gauges["challenge_points_left"].set(snapshot.challenge_points.left)
            self._gauges["paused"].set(snapshot.mode != "playing")
            self._gauges["lag_budget_seconds"].set(snapshot.lag_ms / 1000)
        return generate_latest(self._registry)

    def _record_move(self, played: MovePlayed) -> None:
        self._moves.labels(played.choice.source).inc()
        self._think.observe(played.think_ms / 1000)
        self._latency.observe(played.latency_ms / 1000)
        if played.lag_ms is not None:
            self._lag.observe(played.lag_ms / 1000)
        if played.choice.search:
            self._gauges["nodes_per_second"].set(played.choice.search.nodes_per_second)

    def _counter(self, name: str, text: str, *labels: str) -> Counter:
        return Counter(f"zeitnot_{name}", text, labels, registry=self._registry)

    def _histogram(self, name: str, text: str) -> Histogram:
        return Histogram(f"zeitnot_{name}_seconds", text, buckets=_SECONDS, registry=self._registry)


def monitoring_routes(link: DaemonLink, metrics: Metrics) -> list[web.RouteDef]:
    async def healthz(_: web.Request) -> web.Response:
        try:
            snapshot = await link.snapshot()
        except TimeoutError:
            problems = ["the daemon is stuck"]
        else:
            problems = snapshot.problems if snapshot else ["not logged in yet"]
        status = HTTPStatus.SERVICE_UNAVAILABLE if problems else HTTPStatus.OK
        return web.Response(status=status, text="\n".join(problems or ["ok"]) + "\n")

    async def prometheus(_: web.Request) -> web.Response:
        snapshot = None
        with suppress(TimeoutError):
            snapshot = await link.snapshot()
        headers = {"Content-Type": CONTENT_TYPE_LATEST}
        return web.Response(body=metrics.render(snapshot), headers=headers)

    return [web.get("/healthz", healthz), web.get("/metrics", prometheus)]
