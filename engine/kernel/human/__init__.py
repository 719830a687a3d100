"""Predicts which move a person of a given rating plays."""
