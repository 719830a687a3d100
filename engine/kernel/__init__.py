"""The compiled part of the engine: typed Python that `kernel_build` turns into one C unit.

`dialect.py` defines what may be written here, and Python calls only `api.py` and `standard_api.py`.
The folders import downwards in this order: `human`, `search`, `nnue`, `eval`, `variants`, `board`.
"""
