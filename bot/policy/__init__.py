"""The bot's decisions, as pure functions of state, settings and time."""
