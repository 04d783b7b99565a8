"""From scores to each row's theme, and what the rows add up to."""
