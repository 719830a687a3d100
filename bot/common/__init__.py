"""What every part uses, and what knows nothing of Lichess: time, tasks, errors and text."""
