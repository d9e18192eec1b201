"""What each channel measures, in which unit, and which of its readings can be true."""
