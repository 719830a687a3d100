"""An `async def` test runs on its stage's clock, where waiting usually costs no real time."""

import asyncio
import inspect
import random
import threading

import pytest
import structlog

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
