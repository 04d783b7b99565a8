"""The commands' work, from files to files."""
