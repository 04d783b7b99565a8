"""Clustering led by a few labels."""
