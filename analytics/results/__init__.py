"""The Result of a study, its figures, and how they are rendered."""
