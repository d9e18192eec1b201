"""The pages of projects, members and vessels."""
