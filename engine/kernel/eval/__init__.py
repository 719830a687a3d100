"""The classical evaluation, with one module for each group of terms. `classical` adds them up."""
