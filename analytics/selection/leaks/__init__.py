"""Telling, from values alone, the channels that are computed from another."""
