"""What the daemon serves over HTTP: the pages, health and metrics."""
