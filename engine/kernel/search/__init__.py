"""The alpha-beta search of one thread. Start reading at `negamax`."""
