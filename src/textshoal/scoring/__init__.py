"""The classifier that every method ends in, and the one function that scores texts with it."""
