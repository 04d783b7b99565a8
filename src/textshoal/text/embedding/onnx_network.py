"""The ONNX back end. It needs no torch, and refuses a model that it cannot run as sentence-transformers would."""

import hashlib
import mmap
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, number_distinct, unit_vectors
from textshoal.runtime.threads import in_background, thread_map
from textshoal.text.embedding.declared import FILES, Declared
from textshoal.text.embedding.eight_bits import in_eight_bits
from textshoal.text.embedding.hub import fetch

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_LENGTH = 256  # that of the model which it is a copy of; the copy does not say
TOKENS_PER_BATCH = 1024
MODEL_FILES = ("onnx/model.onnx", "model.onnx")
POOLED = "sentence_embedding"
_INPUTS: dict[str, Callable[[Array], Array]] = {
    "input_ids": np.asarray,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.indices(ids.shape)[1],
}
_POOLINGS: dict[str, Callable[[Array], Array]] = {
    "cls": lambda states: states[:, 0],
    "lasttoken": lambda states: states[:, -1],
    "mean": lambda states: states.mean(axis=1),
    "max": lambda states: states.max(axis=1),
    "weightedmean": lambda states: np.average(states, 1, np.arange(1, states.shape[1] + 1)),
}
_OFFSET_POSITIONS = ("roberta", "xlm-roberta", "camembert", "mpnet")  # theirs do not start from 0


class OnnxNetwork:
    def __init__(self, model: str, revision: str | None, eight_bits: bool = False) -> None:
        import onnxruntime

        folder = Path(model) if Path(model).is_dir() else download(model, revision)
        self._name, self.revision = model, None if Path(model).is_dir() else folder.name
        graph = _graph_in(folder)
        if graph is None:
            raise self._refusal("lacks model.onnx or tokenizer.json")
        self._declared = Declared.of(folder, DEFAULT_LENGTH if model == DEFAULT_MODEL else None)
        self.has_prompt = bool(self._declared.prompt)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole batches on threads scale better than one batch on many
        options.log_severity_level = 3  # errors only
        with in_background(partial(_digest, graph, folder / "tokenizer.json", self._declared), None) as digest:
            content = in_eight_bits(graph) if eight_bits else graph
            self._session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
            self.digest = digest() + ("-8" if eight_bits else "")
        self._output = self._checked_output()
        self._tokenizer = _tokenizer(folder / "tokenizer.json", self._declared.max_length)
        self.vocabulary_size = self._tokenizer.get_vocab_size()

    def embed(self, texts: list[str], n_jobs: int | None) -> Array:
        # Batches of one length need no padding, which is faster and keeps texts independent.
        prompted = (self._declared.prompt + text for text in texts)
        encodings = self._tokenizer.encode_batch(
            [text.lower() if self._declared.lower_case else text for text in prompted]
        )
        # Texts that differ only in case or spaces may have the same tokens.
        distinct, places = number_distinct(tuple(encoding.ids) for encoding in encodings)
        by_length, batches = defaultdict(list), list[list[int]]()
        for at, ids in enumerate(distinct):
            by_length[len(ids)].append(at)
        for length, group in by_length.items():
            size = max(1, TOKENS_PER_BATCH // max(length, 1))
            batches += [group[start : start + size] for start in range(0, len(group), size)]
        batches.sort(key=lambda batch: -len(batch) * len(distinct[batch[0]]))  # so that the threads end together
        found = thread_map(lambda batch: self._run(np.array([distinct[at] for at in batch])), batches, n_jobs)
        return np.vstack(found)[np.argsort(np.concatenate(batches))][places]

    def _run(self, ids: Array) -> Array:
        if not ids.size:  # a tokenizer that adds no marks leaves an empty text with no token
            return 0 * self._run(np.zeros((len(ids), 1)))
        inputs = {
            one.name: _INPUTS[one.name](ids).astype(np.int32 if "int32" in one.type else np.int64)
            for one in self._session.get_inputs()
        }
        try:
            (states,) = self._session.run([self._output], inputs)
        except Exception as error:  # onnxruntime's errors share no base class
            raise self._refusal(f"could not be run on {ids.shape[1]} tokens") from error
        if states.ndim == 3:
            states = _POOLINGS[self._declared.poolings[0]](states)
        return unit_vectors(states[:, : self._declared.n_dimensions].astype(np.float32))

    def _checked_output(self) -> str:
        declared, inputs = self._declared, [one.name for one in self._session.get_inputs()]
        outputs = [one.name for one in self._session.get_outputs()]
        if unknown := [name for name in inputs if name not in _INPUTS]:
            raise self._refusal(f"takes the input {unknown[0]!r}")
        if "position_ids" in inputs and declared.kind in _OFFSET_POSITIONS:
            raise self._refusal("takes positions of its own kind")
        if declared.prompt and not declared.pools_prompt:
            raise self._refusal("leaves its prompt out of the pooling")
        if POOLED in outputs:
            return POOLED
        if declared.other_modules:
            raise self._refusal(f"has a {declared.other_modules[0]} layer that is not in its ONNX file")
        if len(declared.poolings) > 1 or declared.poolings[0] not in _POOLINGS:
            raise self._refusal(f"pools by {' and '.join(declared.poolings)}")
        if (
            output := next((one for one in ("token_embeddings", "last_hidden_state") if one in outputs), outputs[0])
        ) == "logits":
            raise self._refusal("gives logits, not embeddings")
        return str(output)

    def _refusal(self, cause: str) -> TextshoalError:
        return TextshoalError(
            f"The embedding model {self._name!r} {cause}, so the ONNX back end cannot use it; give `embed_backend` "
            "sentence-transformers."
        )


def download(model: str, revision: str | None = None) -> Path:
    patterns = [*(f"{name}*" for name in MODEL_FILES), "tokenizer.json", *FILES]  # weights may lie beside the graph
    return fetch(model, revision, patterns, lambda folder: _graph_in(folder) is not None)[1]


def _graph_in(folder: Path) -> Path | None:
    """Return the model's graph, if the folder has it and the tokenizer."""
    if not (folder / "tokenizer.json").is_file():
        return None
    return next((folder / name for name in MODEL_FILES if (folder / name).is_file()), None)


def _tokenizer(path: Path, max_length: int) -> Any:
    import tokenizers

    tokenizer: Any = tokenizers.Tokenizer.from_file(str(path))
    if tokenizers.__version__.startswith("0."):  # transformers still needs those
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_length)
        return tokenizer
    tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=max_length)
    return tokenizer.compile()


def _digest(graph: Path, tokenizer: Path, declared: Declared) -> str:
    """Of all that the vectors depend on. A graph names the files that hold the rest of its weights."""
    others = sorted(
        path
        for path in graph.parent.rglob("*")
        if path.is_file() and path.suffix not in (".onnx", ".json", ".txt", ".md")
    )
    with graph.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        weights = [path for path in others if content.find(path.name.encode()) >= 0]
    digest = hashlib.sha1(repr(vars(declared)).encode())
    for path in (graph, tokenizer, *weights):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha1").digest())
    return digest.hexdigest()
