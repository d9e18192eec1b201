"""Whether the density gauge can be believed."""
