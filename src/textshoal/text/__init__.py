"""Strings to count matrices and sentence embeddings."""
