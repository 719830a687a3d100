"""The parts of `python -m lab.tune`, which fits the classical evaluation's weights."""
