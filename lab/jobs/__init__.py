"""What long-running commands share: worker pools, resumable folders and loss plots."""
