"""Where a model's embeddings come from."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, unit_vectors
from textshoal.runtime.progress import note, warn
from textshoal.text.embedding.encoder import DEFAULT_MODEL, MULTILINGUAL_MODEL, ONNX, TORCH, SentenceEncoder
from textshoal.text.tokens import Text, as_string
from textshoal.text.words import wording

PROBES = ["My parcel came late, and nobody answered the phone.", "Größe 42 ist zu klein. 你好!", "price " * 600]
PROBE_DIMENSIONS = 64
PROBE_TOLERANCE = 0.003  # another processor rounds otherwise; another model differs by .05
EIGHT_BIT_TOLERANCE = 0.025  # there a difference in the last digit can move a value by a whole step


@dataclass(frozen=True)
class Identity:
    """An identity tells whether an embedding model is still the one that a fit used."""

    backend: str
    revision: str | None
    digest: str
    probe: list[list[float]]  # the start of each probe's vector
    prompt: str = ""
    eight_bits: bool = False
    reads_wording: bool = False  # models of format 2 embed a text as it came, and not only its `wording`


@dataclass(frozen=True)
class Embedder:
    """An embedder gives texts their vectors.

    It has no encoder if the user brings the arrays. Its centre is None until a fit has found it.
    """

    encoder: Any = None
    centre: Array | None = None
    identity: Identity | None = None
    is_default: bool = False  # the user named no model
    is_checked: bool = False  # its identity was just taken from its encoder

    def __getstate__(self) -> dict[str, Any]:
        """A copy is checked afresh, since it may be on another machine."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | {"is_checked": False}

    @property
    def model_name(self) -> str | None:
        return self.encoder.model if isinstance(self.encoder, SentenceEncoder) else None

    def vectors(self, texts: Sequence[Text], ready: Array | None) -> Array:
        """Return the texts' unit vectors, not centred. They come from `ready` if that is given."""
        if ready is None and self.encoder is None:
            raise TextshoalError(
                "This model was fitted on embeddings of your own; from Python, pass embeddings= with the texts, or "
                "load(path, embed=encoder)."
            )
        if not texts:
            return np.zeros((0, 0 if self.centre is None else len(self.centre)), np.float32)
        if ready is None:
            ready = self._checked_encoder.encode([self._as_read(as_string(text)) for text in texts])
        vectors = checked_embeddings(ready, len(texts))
        if self.centre is not None and vectors.shape[1] != len(self.centre):
            raise TextshoalError(
                f"The embeddings have {vectors.shape[1]} dimensions and the model's have {len(self.centre)}; use the "
                "encoder that it was fitted with."
            )
        return unit_vectors(vectors)

    def _as_read(self, text: str) -> str:
        if self.identity and self.identity.reads_wording:
            return wording(text)
        return text

    def for_languages(self, languages: Sequence[str]) -> "Embedder":
        """Switch to a multilingual model if the user named no model and the texts are not all English."""
        others = ", ".join(language for language in languages if language != "en")
        encoder = self.encoder
        if not others or not isinstance(encoder, SentenceEncoder):
            return self
        if self.is_default:
            multilingual = _multilingual_encoder(encoder)
            if multilingual is not None:
                note(f"The texts are in {', '.join(languages)}, so the embeddings are those of {MULTILINGUAL_MODEL}.")
                return Embedder(multilingual)
        if encoder.is_english_only():
            warn(
                f"The embedding model {encoder.model} is for English, but the texts are in {others}; for a "
                f'multilingual one, run pip install ".[{TORCH}]" in the folder that holds textshoal, and leave '
                "`embed_model` out."
            )
        return self

    def identified(self) -> "Embedder":
        """Return this embedder with the identity of its model recorded."""
        if not isinstance(self.encoder, SentenceEncoder):
            return self
        encoder, network = self.encoder, self.encoder._network
        probe = _probe(encoder).round(4).tolist()
        identity = Identity(
            backend=encoder.backend,
            revision=network.revision,
            digest=network.digest,
            probe=probe,
            prompt=encoder._prompt,
            eight_bits=encoder.eight_bits,
            reads_wording=True,
        )
        return replace(self, identity=identity, is_checked=True)

    @cached_property
    def _checked_encoder(self) -> Any:
        """Load the revision that the fit used, or else the present one if it gives the same vectors."""
        encoder = self.encoder
        then = self.identity
        if then is None or self.is_checked or not isinstance(encoder, SentenceEncoder):
            return encoder
        with suppress(TextshoalError):
            pinned = copy(encoder)
            pinned.revision = encoder.revision or then.revision
            if pinned._network:  # loading it raises if that revision cannot be had
                encoder = pinned
        probe = _probe(encoder)
        tolerance = EIGHT_BIT_TOLERANCE if then.eight_bits else PROBE_TOLERANCE
        if probe.shape != np.shape(then.probe) or not np.allclose(probe, then.probe, atol=tolerance):
            revision = f" (revision {then.revision})" if then.revision else ""
            raise TextshoalError(
                f"The embedding model {encoder.model} has changed since this model was fitted, and gives other "
                f"vectors; restore the old copy{revision}, or fit again."
            )
        if encoder._network.digest != then.digest:
            warn(f"The files of {encoder.model} differ from those of the fit, but test texts get the same vectors.")
        return encoder


def _multilingual_encoder(encoder: SentenceEncoder) -> SentenceEncoder | None:
    """Load the multilingual model with the backend of `encoder`, or else with torch. Return None if neither can."""
    backends = [TORCH] if encoder.backend == TORCH else [encoder.backend, TORCH]
    for backend in backends:
        with suppress(TextshoalError):
            multilingual = SentenceEncoder(MULTILINGUAL_MODEL, encoder.n_jobs, backend)
            multilingual.is_english_only()  # this loads the model, and raises if it cannot
            return multilingual
    return None


def _probe(encoder: SentenceEncoder) -> Array:
    """Return the start of the vector that the encoder gives each test text."""
    return encoder.encode(PROBES)[:, :PROBE_DIMENSIONS].astype(np.float64)


def checked_embeddings(embeddings: Any, n_texts: int) -> Array:
    """Return the embeddings as a float32 array, after checking that each text has one finite row."""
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


def choose_embedder(embed: Any, model: Any, n_jobs: int | None, backend: str = ONNX) -> Embedder | None:
    """Make the embedder that the parameters `embed`, `embed_model` and `embed_backend` ask for, if they ask for one.

    Either of the last two implies the first.
    """
    is_switch_or_name = embed is None or isinstance(embed, bool | np.bool_ | str)
    if not is_switch_or_name:  # it is the user's own encoder, or an array
        return Embedder(embed if hasattr(embed, "encode") else None)
    name = embed if isinstance(embed, str) else model
    if not embed and not name and backend == ONNX:
        return None
    if name and Path(name).is_dir():
        name = str(Path(name).resolve())
    encoder = SentenceEncoder(name or DEFAULT_MODEL, n_jobs, backend, eight_bits=not name and backend == ONNX)
    return Embedder(encoder, is_default=not name)
