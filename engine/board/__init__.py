"""Positions and moves at the engine's edge: FEN, move notation, the kernel's encoding, perft."""
