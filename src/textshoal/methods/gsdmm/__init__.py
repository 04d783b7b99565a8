"""GSDMM and GSDMM+."""
