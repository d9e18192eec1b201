"""The sample project: two simulated dredgers, with a study already running."""
