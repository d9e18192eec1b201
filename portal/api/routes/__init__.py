"""The API's operations, a module to each kind of thing."""
