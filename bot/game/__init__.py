"""One game, from its stream to its moves and its record."""
