"""Sentence embeddings, from either of two back ends, and their cache."""
