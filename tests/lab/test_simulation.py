import asyncio

import pytest

from lab.simulation import SimulatedClock


@pytest.mark.parametrize("start_s", [1, 300, 365 * 86_400])
def test_waits_that_end_a_rounding_error_apart_all_end(start_s):
    """Timers that fired early would let two waiting tasks keep the clock from advancing."""
    clock, early = SimulatedClock(), []

    async def wait_until(moment):
        await clock.sleep_until(moment)
        early.append(moment - clock.now() > 1e-8)

    async def main():
        await asyncio.gather(*(wait_until(start_s + nth * 4e-8) for nth in range(3)))

    clock.run(main())
    assert early == [False] * 3
