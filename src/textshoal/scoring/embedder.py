"""Where a model's embeddings come from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from textshoal.common.arrays import Array, unit_vectors
from textshoal.common.progress import warn
from textshoal.errors import TextshoalError
from textshoal.text.embeddings import DEFAULT_MODEL, SentenceEncoder
from textshoal.text.tokens import Text, as_string


@dataclass(frozen=True)
class Embedder:
    """An encoder, or none if the user brings the arrays. The centre is None until a fit has found it."""

    encoder: Any = None
    centre: Array | None = None

    @property
    def model_name(self) -> str | None:
        return self.encoder.model if isinstance(self.encoder, SentenceEncoder) else None

    def vectors(self, texts: Sequence[Text], ready: Array | None) -> Array:
        """Unit vectors, not centred."""
        if ready is None and self.encoder is None:
            raise TextshoalError(
                "This model was fitted on embeddings of your own; from Python, pass embeddings= with the texts, or "
                "load(path, embed=encoder)."
            )
        if not texts:
            return np.zeros((0, 0 if self.centre is None else len(self.centre)), np.float32)
        vectors = checked_embeddings(
            self.encoder.encode([*map(as_string, texts)]) if ready is None else ready, len(texts)
        )
        if self.centre is not None and vectors.shape[1] != len(self.centre):
            raise TextshoalError(
                f"The embeddings have {vectors.shape[1]} dimensions and the model's have {len(self.centre)}; use the "
                "encoder that it was fitted with."
            )
        return unit_vectors(vectors)

    def check_languages(self, languages: Sequence[str]) -> None:
        others = [language for language in languages if language != "en"]
        if others and isinstance(self.encoder, SentenceEncoder) and self.encoder.is_english_only():
            warn(
                f"The embedding model {self.encoder.model} is for English, but the texts are in {', '.join(others)}; "
                "give `embed_model` a multilingual ONNX model, or leave `embed` out."
            )


def checked_embeddings(embeddings: Any, n_texts: int) -> Array:
    try:
        vectors = np.asarray(embeddings, np.float32)
    except (TypeError, ValueError) as error:
        raise TextshoalError("embed must be True, an array of numbers, or an object with an encode method.") from error
    if vectors.ndim != 2 or len(vectors) != n_texts or not vectors.shape[1]:
        raise TextshoalError(
            f"The embeddings have the shape {vectors.shape}; give one row for each of {n_texts} texts."
        )
    if not np.isfinite(vectors).all():
        raise TextshoalError("The embeddings hold NaN or infinity; replace those rows with zeros.")
    return vectors


def choose_embedder(embed: Any, model: Any, n_jobs: int | None) -> Embedder | None:
    """From the parameters `embed` and `embed_model`."""
    if embed is None or isinstance(embed, bool | np.bool_ | str):
        name = embed if isinstance(embed, str) else model
        if not (embed or name):
            return None
        name = str(Path(name).resolve()) if name and Path(name).is_dir() else name
        return Embedder(SentenceEncoder(name or DEFAULT_MODEL, n_jobs))
    return Embedder(embed if hasattr(embed, "encode") else None)
