"""The compiled part of the engine: typed Python that `kernel_build` turns into one C unit.

`dialect.py` defines what may be written here, and `api.py` holds all that Python calls. The folders
import downwards in this order: `search`, `nnue`, `eval`, `board`.
"""
