"""The real daemon and the real sandbox, over real HTTP, in simulated time."""

from lab.simulation.clock import SimulatedClock
from lab.simulation.searcher import SimulatedSearcher
from lab.simulation.world import ME, World

__all__ = ["ME", "SimulatedClock", "SimulatedSearcher", "World"]
