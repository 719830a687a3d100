"""The low-priority worker process that analyses positions for the pages, and its client."""
