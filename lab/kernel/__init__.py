"""The lab's compiled loops, written in the kernel's dialect and built on the engine's kernel.

Python calls only `api.py` and `standard_api.py`, through `lab.native.loader`.
"""
