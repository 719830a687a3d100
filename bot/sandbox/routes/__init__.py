"""The endpoints. A handler that returns nothing answers {"ok": true}."""
