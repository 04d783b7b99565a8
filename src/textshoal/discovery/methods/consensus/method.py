"""What the default method declares."""

from textshoal.discovery.methods.registry import Method

METHODS = [Method("consensus", f"{__package__}.repeats:find_with_repeats_apart", takes_embeddings=True)]
