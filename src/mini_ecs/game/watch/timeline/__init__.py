"""Moving about in a run's past, with or without `--watch`."""
