"""The command: its arguments, its jobs from files to files, and its messages."""
