"""The parts of `python -m lab.train`. Only they need PyTorch."""
