"""The encoder that users see, over either back end."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePath
from threading import Lock

import numpy as np

from textshoal.errors import TextshoalError, missing_extra
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import log
from textshoal.text.embedding import torch_network
from textshoal.text.embedding.cache import EmbeddingCache
from textshoal.text.embedding.onnx_network import DEFAULT_MODEL, OnnxNetwork

ONNX, TORCH = BACKENDS = ("onnx", "sentence-transformers")
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEXTS_PER_SAVE = 4096
E5_PROMPT = "query: "
_E5 = re.compile(r"(?:^|[-_])e5[-_](?:small|base|large)(?!.*instruct)", re.IGNORECASE)
_loading = Lock()


class SentenceEncoder:
    """Turn texts into unit vectors with a sentence model. Vectors are cached on disk.

    Parameters
    ----------
    model : str, default="Xenova/all-MiniLM-L6-v2"
        A name on the Hugging Face hub, or a folder. It is fetched on first use.
    n_jobs : int, optional
        Threads to use; all cores by default, and -2 for all but one. The result does not depend on it.
    backend : {"onnx", "sentence-transformers"}, default="onnx"
        The first needs `tokenizer.json` and `model.onnx` (or `onnx/model.onnx`). The second takes any model of that
        library, and needs torch.
    revision : str, optional
        A commit of the model on the hub. If left out, it is the one already on this machine, or else the latest.
    prompt : str, optional
        What is put before each text. If left out, an E5 model gets "query: ", as its makers ask, and others nothing
        but the default prompt that they declare.
    eight_bits : bool, default=False
        Whether the default model works in 8-bit integers, as it does for `embed=True`. That is up to twice as fast, and
        its vectors have a cosine of about .99 with the exact ones.

    References
    ----------
    .. [1] Reimers and Gurevych, "Sentence-BERT: Sentence Embeddings using Siamese BERT-Networks", 2019.

    Examples
    --------
    >>> SentenceEncoder().encode(["my card is lost"]).shape
    (1, 384)
    """

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        n_jobs: int | None = None,
        backend: str = ONNX,
        revision: str | None = None,
        prompt: str | None = None,
        eight_bits: bool = False,
    ) -> None:
        self.model = model
        self.n_jobs = n_jobs
        self.backend = backend
        self.revision = revision
        self.prompt = prompt
        self.eight_bits = eight_bits

    def encode(self, texts: Sequence[str]) -> Array:
        """Embed texts. A text's vector does not depend on the other texts.

        Parameters
        ----------
        texts : sequence of str

        Returns
        -------
        ndarray of shape (n_texts, n_dimensions)
        """
        prompt = self._prompt
        texts = [prompt + text for text in texts]
        network, distinct = self._network, list(dict.fromkeys(texts))
        with EmbeddingCache(network.digest) as cache:
            vectors = cache.get(distinct)
            missing = [text for text in distinct if text not in vectors]
            for start in range(0, len(missing), TEXTS_PER_SAVE):
                log.debug("Embedding: %d of %d texts", start, len(missing))
                some = missing[start : start + TEXTS_PER_SAVE]
                found = network.embed([text.encode(errors="replace").decode() for text in some], self.n_jobs)
                cache.put(fresh := dict(zip(some, found, strict=True)))
                vectors.update(fresh)
        return np.array([vectors[text] for text in texts], dtype=np.float32)

    def is_english_only(self) -> bool:
        """Multilingual models have vocabularies of 100,000 pieces or more; English BERT has about 30,000."""
        return bool(25_000 < self._network.vocabulary_size < 60_000)

    @property
    def _prompt(self) -> str:
        if self.prompt is not None:
            return self.prompt
        is_e5 = _E5.search(PurePath(self.model).name) is not None
        return E5_PROMPT if is_e5 and not self._network.has_prompt else ""

    @property
    def _network(self) -> OnnxNetwork | torch_network.TorchNetwork:
        if self.eight_bits and (self.model, self.backend) != (DEFAULT_MODEL, ONNX):
            raise TextshoalError("`eight_bits` is only for the default model and back end; leave it out.")
        with _loading:
            return _load(self.model, self.backend, self.revision, self.eight_bits)


@lru_cache(maxsize=2)
def _load(model: str, backend: str, revision: str | None, eight_bits: bool) -> OnnxNetwork | torch_network.TorchNetwork:
    if backend not in BACKENDS:
        raise TextshoalError(f"`embed_backend` must be {' or '.join(BACKENDS)}, not {backend!r}.")
    try:
        if backend == ONNX:
            return OnnxNetwork(model, revision, eight_bits)
        return torch_network.TorchNetwork(torch_network.DEFAULT_MODEL if model == DEFAULT_MODEL else model, revision)
    except ImportError as error:
        purpose, extra = ("Embedding texts", "embed") if backend == ONNX else ("That back end", TORCH)
        raise missing_extra(purpose, extra) from error
    except TextshoalError:
        raise
    except Exception as error:  # these libraries raise plain Exceptions for missing and damaged files
        raise TextshoalError(
            f"The embedding model {model!r} could not be opened ({type(error).__name__}); check its name and the "
            "connection, or fetch a fresh copy of it."
        ) from error
