"""What a production engineer opens each morning: a vessel, a project, the fleet."""
