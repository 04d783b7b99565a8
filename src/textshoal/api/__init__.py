"""The Python door: TextClusterer, load and analyse."""
