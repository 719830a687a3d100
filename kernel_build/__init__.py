"""Turns `engine/kernel/` into extension modules. docs/kernel.md describes the dialect."""
