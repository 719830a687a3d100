"""An operator's own engine, which runs as a child process and is spoken to by `chess.engine`."""
