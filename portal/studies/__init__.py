"""Runs of the studies: their forms, their jobs and their results."""
