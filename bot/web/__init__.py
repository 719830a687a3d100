"""What the daemon serves over HTTP: the pages, health and metrics.

`server`, `link` and `metrics` do not import aiohttp, which would delay the games of a restart.
"""
