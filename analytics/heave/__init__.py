"""Forecasting a vessel's heave, roll or pitch a few seconds ahead."""
