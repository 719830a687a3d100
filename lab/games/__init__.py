"""Games between engines: players, openings, game pairs and their statistics."""
