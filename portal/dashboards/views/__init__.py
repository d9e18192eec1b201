"""The dashboards, and the forms that feed them."""
