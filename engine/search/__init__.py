"""The search above the kernel: threads, iterative deepening and time management."""
