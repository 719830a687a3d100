"""Explains an evaluation. The folder cannot be called `explain`, which is a public function."""
