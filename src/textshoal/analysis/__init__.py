"""What the codings say: impact on a score, sentiment, changes over time and differences between segments."""
