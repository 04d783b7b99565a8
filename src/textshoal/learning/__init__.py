"""Learning from the rows that people coded, and estimating counts from a random sample of them."""
