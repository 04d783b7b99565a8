"""Numba loops over plain arrays: no validation and no I/O."""
