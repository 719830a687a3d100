"""Our own values: challenges, records, reports and snapshots."""
