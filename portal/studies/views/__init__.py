"""The pages of runs: starting one, reading it, and setting several side by side."""
