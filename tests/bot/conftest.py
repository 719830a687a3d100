"""An `async def` test runs on its stage's clock, where waiting usually costs no real time."""

import asyncio
import inspect
import random
import threading

import pytest
import structlog

from bot.sandbox.faults import Break, Faults
from bot.sandbox.feed import Feed
from lab.simulation import SimulatedClock
from tests.bot.stage import Stage


@pytest.fixture
def logs():
    """The log's entries. A test that expects an error takes it out."""
    structlog.reset_defaults()
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("info"))
    with structlog.testing.capture_logs(processors=[structlog.processors.format_exc_info]) as found:
        yield found
    assert [entry for entry in found if entry["log_level"] in ("error", "critical")] == []


@pytest.fixture
def stage(tmp_path, logs):
    random.seed(0)
    before = set(threading.enumerate())
    yield Stage(SimulatedClock(), tmp_path, logs)
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive(), f"{thread.name} outlived the daemon"


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    test, fixtures = pyfuncitem.obj, pyfuncitem.funcargs
    if not inspect.iscoroutinefunction(test):
        return None
    unhandled = []

    async def run():
        asyncio.get_running_loop().set_exception_handler(lambda _, error: unhandled.append(error))
        async with fixtures["stage"]:
            await test(**{name: fixtures[name] for name in inspect.signature(test).parameters})

    fixtures["stage"].clock.run(run())
    assert unhandled == []
    return True


@pytest.fixture(autouse=True)
def faults_fire(monkeypatch):
    """A test fails if it plans a fault that no request meets, since it has then tested nothing."""
    plan, take, unfired = Faults.plan, Faults.take, set()

    def planning(self, route, fault, times=1):
        if times:
            unfired.add((route, fault))
        plan(self, route, fault, times)

    def taking(self, route):
        unfired.discard((route, fault := take(self, route)))
        return fault

    monkeypatch.setattr(Faults, "plan", planning)
    monkeypatch.setattr(Faults, "take", taking)
    yield
    assert not unfired, "these faults were planned and never fired"


@pytest.fixture(autouse=True)
def breaks_fire(monkeypatch):
    """Likewise if it breaks a stream that nobody reads. The sandbox closes streams by itself."""
    interrupt, serve, read, unfired = Feed.interrupt, Feed.serve, set(), []

    async def serving(self, request):
        read.add(self)
        try:
            return await serve(self, request)
        finally:
            read.discard(self)

    def interrupting(self, how):
        if how is not Break.CLOSE and self not in read:
            unfired.append(how)
        interrupt(self, how)

    monkeypatch.setattr(Feed, "serve", serving)
    monkeypatch.setattr(Feed, "interrupt", interrupting)
    yield
    assert not unfired, "these breaks hit a stream that was not open"
