"""Plain functions that train and score."""
