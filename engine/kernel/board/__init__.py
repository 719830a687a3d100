"""The rules of chess: bitboards, positions, move generation and making moves."""
