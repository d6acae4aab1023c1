"""Recording the input of runs, and playing it again."""
