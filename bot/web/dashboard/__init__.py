"""The Dashboard: the daemon as it is now, and its records."""
