"""The sentence-transformers back end: any model of that library, on a GPU where there is one."""

import hashlib
from pathlib import Path

import numpy as np

from textshoal.runtime.arrays import Array, unit_vectors
from textshoal.runtime.threads import thread_count
from textshoal.text.embedding.hub import fetch

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_FILES = ("*.json", "*.txt", "*.model", "*.safetensors")  # the library fetches any older kind of weights itself


class TorchNetwork:
    def __init__(self, model: str, revision: str | None) -> None:
        import torch
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        logging.disable_progress_bar()
        self.revision: str | None = None
        if not Path(model).is_dir():
            model, folder = fetch(model, revision, _FILES, _has_weights)
            self.revision = folder.name
        is_here = self.revision is not None and _has_weights(folder)
        self._model = SentenceTransformer(model, revision=self.revision, local_files_only=is_here)
        self.has_prompt = bool(self._model.prompts.get(self._model.default_prompt_name))
        vocabulary = getattr(self._model, "tokenizer", None)
        self.vocabulary_size = len(vocabulary.get_vocab()) if vocabulary else 0
        settings = str(self._model), self._model.max_seq_length, self._model.prompts, self._model.default_prompt_name
        digest = hashlib.sha1(
            repr([settings, self._model.truncate_dim, vocabulary and sorted(vocabulary.get_vocab().items())]).encode()
        )
        for weights in self._model.state_dict().values():
            digest.update(weights.cpu().contiguous().flatten().view(torch.uint8).numpy())
        self.digest = digest.hexdigest()

    def embed(self, texts: list[str], n_jobs: int | None) -> Array:
        import torch

        torch.set_num_threads(thread_count(n_jobs))
        return unit_vectors(np.asarray(self._model.encode(texts, show_progress_bar=False), np.float32))


def _has_weights(folder: Path) -> bool:
    return any(folder.rglob("*.safetensors")) or any(folder.glob("pytorch_model*.bin"))
