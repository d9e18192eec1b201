"""Logs: their files and versions, and the pages that show them."""
