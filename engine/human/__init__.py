"""The rated opponent, which plays like a person of a given rating."""
