"""The real daemon and the real sandbox, over real HTTP, in simulated time."""

from lab.simulation.clock import SimulatedClock
from lab.simulation.engine import SimulatedEngine
from lab.simulation.world import ME, World

__all__ = ["ME", "SimulatedClock", "SimulatedEngine", "World"]
