"""Projects, their members and vessels, and who may reach what."""
