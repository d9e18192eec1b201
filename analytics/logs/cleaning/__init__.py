"""Cleaning: ranges, spikes, repair of holes, smoothing and physical features."""
