"""Ways to choose the input channels of a model."""
