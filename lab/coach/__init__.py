"""The checks of the coach, against Lichess's analysis and against the board."""
