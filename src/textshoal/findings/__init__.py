"""What the codings say: sentiment, scores, changes and segments."""
