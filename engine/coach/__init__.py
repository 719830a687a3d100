"""Reviews games and gives advice, in words. docs/coach.md describes it."""
