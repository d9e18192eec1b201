"""A vessel's virtual gauge in use: its versions, their record, and live rows."""
