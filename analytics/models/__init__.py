"""Models, their training, and the files that carry them."""
