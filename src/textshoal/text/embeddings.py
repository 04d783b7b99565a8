"""Sentence embeddings from an ONNX model, with no torch."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from textshoal.common.arrays import Array, unit_vectors
from textshoal.common.progress import log
from textshoal.common.threads import stream_map
from textshoal.errors import TextshoalError, missing_extra
from textshoal.text.embedding_cache import EmbeddingCache

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
TOKENS_PER_BATCH = 1024
TEXTS_PER_SAVE = 4096
MODEL_FILES = ("onnx/model.onnx", "model.onnx")
POOLING_FILE = "1_Pooling/config.json"


class SentenceEncoder:
    """Turn texts into unit vectors with an ONNX sentence model. Vectors are cached on disk.

    Parameters
    ----------
    model : str, default="Xenova/all-MiniLM-L6-v2"
        A name on the Hugging Face hub, or a folder with `tokenizer.json` and `model.onnx` (or
        `onnx/model.onnx`). It is fetched on first use.
    n_jobs : int, optional
        Threads to use; all cores by default, and -2 for all but one. The result does not depend on it.

    References
    ----------
    .. [1] Reimers and Gurevych, "Sentence-BERT: Sentence Embeddings using Siamese BERT-Networks", 2019.

    Examples
    --------
    >>> SentenceEncoder().encode(["my card is lost"]).shape
    (1, 384)
    """

    def __init__(self, model: str = DEFAULT_MODEL, n_jobs: int | None = None) -> None:
        self.model = model
        self.n_jobs = n_jobs

    def encode(self, texts: Sequence[str]) -> Array:
        """Embed texts. A text's vector does not depend on the other texts.

        Parameters
        ----------
        texts : sequence of str

        Returns
        -------
        ndarray of shape (n_texts, n_dimensions)
        """
        network = _load(self.model)
        distinct = list(dict.fromkeys(texts))
        with EmbeddingCache(network.fingerprint) as cache:
            vectors = cache.get(distinct)
            missing = [text for text in distinct if text not in vectors]
            for start in range(0, len(missing), TEXTS_PER_SAVE):
                log.debug("Embedding: %d of %d texts", start, len(missing))
                fresh = network.embed(missing[start : start + TEXTS_PER_SAVE], self.n_jobs)
                cache.put(fresh)
                vectors.update(fresh)
        return np.array([vectors[text] for text in texts], dtype=np.float32)

    def is_english_only(self) -> bool:
        """Multilingual models have vocabularies of 100,000 pieces or more; English BERT has about 30,000."""
        return bool(25_000 < _load(self.model).tokenizer.get_vocab_size() < 60_000)


class _Network:
    def __init__(self, folder: Path, weights: Path) -> None:
        import onnxruntime
        import tokenizers

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole batches on threads scale better than one batch on many
        self.session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(max_length=MAX_TOKENS)
        self.tokenizer = tokenizer.compile()
        pooling = folder / POOLING_FILE
        self.first_token_only = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        with weights.open("rb") as file:
            digest = hashlib.file_digest(file, "sha1")
        digest.update((folder / "tokenizer.json").read_bytes() + bytes(bool(self.first_token_only)))
        self.fingerprint = digest.hexdigest()

    def embed(self, texts: list[str], n_jobs: int | None) -> dict[str, Array]:
        # Batches of one length need no padding, which is faster and keeps texts independent.
        by_length = defaultdict(list)
        encodings = self.tokenizer.encode_batch([text.encode(errors="replace").decode() for text in texts])
        for text, encoding in zip(texts, encodings, strict=True):
            by_length[len(encoding)].append((text, encoding.ids))
        batches = []
        for length, group in by_length.items():
            size = max(1, TOKENS_PER_BATCH // length)
            batches += [group[start : start + size] for start in range(0, len(group), size)]
        return {text: vector for pairs in stream_map(self._run, batches, n_jobs) for text, vector in pairs}

    def _run(self, batch: list[tuple[str, list[int]]]) -> list[tuple[str, Array]]:
        ids = np.array([token_ids for _, token_ids in batch], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self.session.run(None, {wanted.name: inputs[wanted.name] for wanted in self.session.get_inputs()})[0]
        if states.ndim == 3:
            states = states[:, 0] if self.first_token_only else states.mean(axis=1)
        return list(zip((text for text, _ in batch), unit_vectors(states), strict=True))


@lru_cache(maxsize=2)
def _load(model: str) -> _Network:
    try:
        folder = Path(model) if Path(model).is_dir() else _download(model)
        weights = next((folder / name for name in MODEL_FILES if (folder / name).is_file()), None)
        if weights is None or not (folder / "tokenizer.json").is_file():
            raise TextshoalError(
                f"The embedding model {model!r} lacks model.onnx or tokenizer.json; "
                f"choose an ONNX export, such as {DEFAULT_MODEL}."
            )
        return _Network(folder, weights)
    except ImportError as error:
        raise missing_extra("Embedding texts", "embed") from error
    except TextshoalError:
        raise
    except Exception as error:  # onnxruntime and tokenizers raise plain Exceptions for damaged files
        raise TextshoalError(
            f"The embedding model {model!r} could not be opened ({type(error).__name__}); fetch a fresh copy of it."
        ) from error


def _download(model: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    patterns = [*MODEL_FILES, *(f"{name}_data" for name in MODEL_FILES), "tokenizer.json", POOLING_FILE]
    try:
        with disable_progress_bars():
            return Path(snapshot_download(model, allow_patterns=patterns))
    except Exception as error:  # the hub client's errors share no base class
        raise TextshoalError(
            f"The embedding model {model!r} is not a folder and could not be fetched from huggingface.co; check the "
            "name and the connection, or give `embed_model` a folder that holds model.onnx and tokenizer.json."
        ) from error
