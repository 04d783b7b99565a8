"""An analysis that lasts: its files, its model and every step, kept in one SQLite file."""
