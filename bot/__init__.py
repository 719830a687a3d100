"""The Lichess bot. It uses the engine only through the names in `engine`."""
