"""What the two evaluations are loaded from: network files, weights files and the list of terms."""
