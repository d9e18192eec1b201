"""Reading logs, understanding their channels and cleaning them."""
