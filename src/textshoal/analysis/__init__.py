"""What the codings say over time and by segment."""
