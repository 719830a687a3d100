"""Training data: self-play, scoring by a teacher engine, and the files that hold the samples."""
