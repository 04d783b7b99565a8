"""Finding themes without help: sampling, the methods, the classifier that they end in, and names."""
