"""The Lichess bot. docs/architecture.md describes its parts."""
