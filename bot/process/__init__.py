"""The daemon as a process: logs, signals, crashes, the watchdog and the machine's limits."""
