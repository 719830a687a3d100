"""The compiled part of the engine: typed Python that `kernel_build` turns into one C unit.

`dialect.py` defines what may be written here, and `api.py` is all that Python calls.
"""
