"""Hundreds of games under random faults and restarts, in simulated time."""
