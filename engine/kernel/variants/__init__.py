"""The rules of each variant, in a file that states only how it differs from standard chess.

`rules.py` and `tactics.py` choose among them, and are all that the search sees.
"""
