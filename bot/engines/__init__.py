"""The engines behind one interface, and what games share: the pool, the cores and the books."""
