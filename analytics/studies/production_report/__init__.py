"""The options of the production study, and the sections of its page."""
