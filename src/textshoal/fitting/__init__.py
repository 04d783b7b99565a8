"""From texts to a classifier: sampling, training, and learning from more texts."""
