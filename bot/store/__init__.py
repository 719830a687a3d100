"""What the bot remembers: one SQLite file for each account, and PGN files if asked."""
