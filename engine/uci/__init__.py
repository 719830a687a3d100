"""The Universal Chess Interface, over the facade."""
