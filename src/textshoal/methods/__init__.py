"""Estimators on matrices."""
