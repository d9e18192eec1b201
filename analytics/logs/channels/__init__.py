"""What each channel measures, and in which unit."""
