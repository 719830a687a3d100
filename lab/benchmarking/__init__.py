"""What the benchmarks of the daemon, the records and the pages share."""
