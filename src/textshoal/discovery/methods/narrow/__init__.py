"""Term selection for narrow domains."""
