"""Matches, benchmarks, data, tuning and training. Run from a checkout: `python -m lab.NAME`."""
