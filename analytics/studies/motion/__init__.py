"""The options, fits and results of the heave study."""
