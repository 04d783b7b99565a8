"""What the guided method declares."""

from textshoal.discovery.methods.registry import Method

METHODS = [Method("guided", f"{__package__}.fit:find_guided", takes_embeddings=True, needs_labels=True)]
