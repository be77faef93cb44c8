"""Arrays in, numbers out: curves, conventions, thresholds, resampling and comparison, for every kind of data."""
