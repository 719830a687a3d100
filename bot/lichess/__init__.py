"""What Lichess sends and allows, as types and constants."""
