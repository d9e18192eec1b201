"""Studies: each plans independent fits and summarises them as a Result."""
