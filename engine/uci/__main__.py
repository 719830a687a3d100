"""`python -m engine.uci`: the same as `zeitnot uci`."""

from engine.uci.server import serve

serve()
