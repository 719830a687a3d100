"""Learning and checking the model of people's moves."""
