"""How games come about: challenges in both directions, matchmaking, series and arenas."""
