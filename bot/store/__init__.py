"""What the bot remembers: one SQLite file for each account, and PGN files if asked.

Import its modules by name. `zeitnot games` needs only `archive`, and must start quickly.
"""
