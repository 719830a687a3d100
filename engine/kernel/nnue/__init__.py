"""The NNUE evaluation: its architecture, the accumulator, and inference."""
