"""Dredging physics as pure functions, each with its units and its source."""
