"""Where the hours went, and how much was dredged in them."""
