"""Fitting and assigning chunk by chunk, on threads or on a Dask cluster."""
