"""Positions and moves at the engine's edge: FEN, notation, PGN, the kernel's encoding, perft."""
