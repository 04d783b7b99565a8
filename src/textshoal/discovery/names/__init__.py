"""Describing clusters by their top words, phrases, names and groups."""
