"""Learning runs, training, evaluation and comparison."""
