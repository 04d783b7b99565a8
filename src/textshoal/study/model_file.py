"""The model file: a zip of JSON and .npy arrays, with no pickle. docs/model-file.md describes it."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated, Any

import numpy as np
from msgspec import Meta, ValidationError, convert, to_builtins
from scipy import sparse

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.discovery.detectors import Detectors
from textshoal.discovery.embedder import Embedder, Identity
from textshoal.discovery.names.phrases import MOST_WORDS, Phrases
from textshoal.discovery.settings import DEFAULTS, saved_parameters
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, Matrix
from textshoal.runtime.files import staged
from textshoal.study.compatibility import from_format_1
from textshoal.study.model import Details, Model
from textshoal.study.seen import Seen
from textshoal.text.analyser import PIECE, Analyser
from textshoal.text.embedding.encoder import ONNX, SentenceEncoder
from textshoal.text.non_answers import FLAGS
from textshoal.text.vocabulary import Vocabulary
from textshoal.text.words import RULES
from textshoal.themes.codeframe import Codeframe, Estimate
from textshoal.themes.corrections import Corrections
from textshoal.themes.definitions import Definition
from textshoal.themes.summary import Example
from textshoal.themes.tally import Tally
from textshoal.version import VERSION

FORMAT = "textshoal-model"
FORMAT_VERSION = 2
HEADER = "model.json"
MOST_BYTES = 2 << 30
MOST_HEADER_BYTES = 256 << 20
_VOCABULARY = ("kinds", "halves", "boilerplate")
_NUMBERS = ("n_texts", "shrinkage", "temperature", "n_given", "embedding_weight")
_CLASSIFIER = ("weights", "kind_weights", "cluster_of", "gains", "coefficients", "weak_below", "floors")
_CODEFRAME = ("theme_of", "group_of", "part_stability")
_SUMS, _CSR = ("totals", "vectors", "counts"), ("data", "indices", "indptr")
_DETECTORS = ("clusters", "vectors", "intercepts", "replaces")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, AttributeError, RuntimeError)


@dataclass(frozen=True)
class _Header:
    format: str
    format_version: int
    written_by: str
    parameters: dict[str, bool | int | float | str | list[str] | None]
    analyser: Analyser
    terms: list[str]
    shown: list[str]
    n_texts: Annotated[int, Meta(ge=0, lt=2**62)]
    shrinkage: float
    temperature: Annotated[float, Meta(gt=0)]
    n_given: int
    embedding_weight: float
    embed_model: str | None
    embed_identity: Identity | None
    names: dict[int, str]
    group_names: list[str]
    next_id: Annotated[int, Meta(lt=2**30)]
    examples: list[Example]
    details: Details
    multi: bool
    definitions: dict[int, Definition]
    is_listed: bool
    suggested: list[int]
    estimates: dict[int, Estimate]
    descriptions: dict[int, str]
    phrases: list[str]
    detectors: list[tuple[bool, int]]  # whether each set removes, and its number of features


def save_model(path: Path, model: Model, parameters: Mapping[str, Any]) -> None:
    with staged(path.parent) as staging, (staging / path.name).open("wb") as file:
        write_model(file, model, parameters)


def write_model(file: IO[bytes], model: Model, parameters: Mapping[str, Any]) -> None:
    frame, classifier = model.codeframe, model.classifier
    vocabulary, sums, embedder = classifier.vocabulary, classifier.sums, classifier.embedder
    texts = (saved_parameters(parameters), vocabulary.analyser, vocabulary.terms, vocabulary.shown)
    scoring = (
        *(getattr(classifier, name) for name in _NUMBERS),
        embedder and embedder.model_name,
        embedder and embedder.identity,
    )
    themes = (dict(sorted(frame.names.items())), frame.group_names, frame.next_id, model.examples, model.details)
    decided = (frame.multi, frame.definitions, frame.is_listed, sorted(frame.suggested), frame.estimates)
    detectors = [(one.removes, one.words.shape[0]) for one in classifier.detectors]
    values = (
        FORMAT,
        FORMAT_VERSION,
        VERSION,
        *texts,
        *scoring,
        *themes,
        *decided,
        frame.descriptions,
        frame.phrases.texts,
        detectors,
    )
    header = dict(zip(_Header.__dataclass_fields__, values, strict=True))
    owners = [
        ("", vocabulary, _VOCABULARY),
        ("", classifier, _CLASSIFIER),
        ("", frame, _CODEFRAME),
        ("", sums, _SUMS),
        ("", sums.features, _CSR),
        ("tally_", frame.tally.sets, _CSR),
        ("tally_", frame.tally, ["weights"]),
        ("corrected_", frame.corrections, ["keys", "themes"]),
        ("phrase_", frame.phrases, ["words", "lengths"]),
        ("phrase_", frame.phrases.shares, _CSR),
        ("seen_", model.seen, ["keys"]),
    ]
    for at, one in enumerate(classifier.detectors):
        owners += [(f"detectors{at}_", one, _DETECTORS), (f"detectors{at}_", one.words, _CSR)]
    arrays = {prefix + name: getattr(owner, name) for prefix, owner, names in owners for name in names}
    arrays |= {"flag_counts": model.flag_counts, "centre": embedder.centre if embedder else np.empty(0, np.float32)}
    with zipfile.ZipFile(file, "w") as archive:
        # ZipInfo's fixed date keeps the same model the same bytes.
        text = json.dumps(to_builtins(header, enc_hook=np.generic.item))
        archive.writestr(zipfile.ZipInfo(HEADER), text, zipfile.ZIP_DEFLATED, 1)
        for name, array in arrays.items():
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), buffer.getvalue(), zipfile.ZIP_DEFLATED, 1)


def read_model(path: Path, content: IO[bytes] | None = None) -> tuple[Model, dict[str, Any]]:
    """The model and the parameters that it was fitted with."""
    try:
        with zipfile.ZipFile(content or path) as archive:
            header = _header(archive, path)
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            arrays = {name[:-4]: np.load(io.BytesIO(archive.read(name)), allow_pickle=False) for name in names}
        if header["format_version"] == 1:
            header, arrays = from_format_1(header, arrays)
        _check_consistent(model := _model(convert(header, _Header, str_keys=True), arrays))
        parameters = {name: header["parameters"].get(name, default) for name, default in DEFAULTS.items()}
        convert([parameters["embed_model"], parameters["stop_words"]], tuple[str | None, list[str] | None])
        return model, parameters
    except TextshoalError:
        raise
    except OSError as error:
        raise TextshoalError(f"The model {path} cannot be read ({error.strerror or error}); check its path.") from error
    except (*_DAMAGE, ValidationError, OverflowError, MemoryError) as error:
        raise TextshoalError(
            f"{path} is damaged or is not a textshoal model; give the model.shoal of a fit."
        ) from error


def _header(archive: zipfile.ZipFile, path: Path) -> dict[str, Any]:
    unpacked = sum(entry.file_size for entry in archive.infolist())
    if unpacked > MOST_BYTES or archive.getinfo(HEADER).file_size > MOST_HEADER_BYTES:
        raise TextshoalError(f"{path} unpacks to {unpacked >> 20:,} MB, too large for a model; check that it is one.")
    header: dict[str, Any] = json.loads(archive.read(HEADER))
    if header["format"] != FORMAT:
        raise ValueError("another program's file")
    if header["format_version"] > FORMAT_VERSION:
        raise TextshoalError(
            f"{path} is in format {header['format_version']}, newer than this textshoal reads; upgrade textshoal."
        )
    return header


def _model(header: _Header, arrays: dict[str, Array]) -> Model:
    if not all(array.dtype.kind in "iuf" and np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("arrays must hold finite numbers")
    vocabulary = Vocabulary(header.analyser, header.terms, header.shown, *(arrays[name] for name in _VOCABULARY))
    n_parts = len(arrays["totals"])
    features = _matrix(arrays, "", n_parts, len(vocabulary))
    backend = header.embed_identity.backend if header.embed_identity else ONNX
    encoder = SentenceEncoder(header.embed_model, backend=backend) if header.embed_model else None
    fields: dict[str, Any] = {name: getattr(header, name) for name in _NUMBERS}
    fields |= {name: arrays[name] for name in _CLASSIFIER}
    fields["detectors"] = tuple(_detectors(arrays, f"detectors{at}_", *one) for at, one in enumerate(header.detectors))
    embedder = Embedder(encoder, arrays["centre"], header.embed_identity) if len(arrays["centre"]) else None
    classifier = Classifier(vocabulary, embedder, sums=Sums(features, *(arrays[name] for name in _SUMS)), **fields)
    plain = ("names", "group_names", "next_id", "multi", "definitions", "is_listed", "estimates", "descriptions")
    fields = {name: arrays[name] for name in _CODEFRAME} | {name: getattr(header, name) for name in plain}
    tally = Tally(_matrix(arrays, "tally_", len(arrays["tally_weights"]), n_parts), arrays["tally_weights"])
    corrections = Corrections(arrays["corrected_keys"], arrays["corrected_themes"])
    shares = _matrix(arrays, "phrase_", len(header.phrases), n_parts)
    fields["phrases"] = Phrases(
        header.phrases,
        arrays["phrase_words"],
        arrays["phrase_lengths"],
        shares,
        not header.parameters.get("keep_texts", True),
    )
    frame = Codeframe(classifier, tally=tally, suggested=frozenset(header.suggested), corrections=corrections, **fields)
    return Model(frame, arrays["flag_counts"], header.examples, header.details, Seen(arrays["seen_keys"]))


def _detectors(arrays: dict[str, Array], prefix: str, removes: bool, n_features: int) -> Detectors:
    clusters, vectors, intercepts, replaces = (arrays[prefix + name] for name in _DETECTORS)
    return Detectors(
        clusters, _matrix(arrays, prefix, n_features, len(clusters)), vectors, intercepts, replaces, removes
    )


def _matrix(arrays: dict[str, Array], prefix: str, *shape: int) -> Matrix:
    matrix = sparse.csr_array(tuple(arrays[prefix + name] for name in _CSR), shape=shape)
    matrix.check_format(full_check=True)
    if (np.diff(matrix.indptr) < 0).any():  # SciPy skips this with no entries
        raise ValueError("the rows of a matrix overlap")
    return matrix


def _check_consistent(model: Model) -> None:
    """The kernels check no bounds, so every shape and index is checked here."""
    frame, classifier, corrections = model.codeframe, model.classifier, model.codeframe.corrections
    vocabulary, sums, cluster_of, k = (
        classifier.vocabulary,
        classifier.sums,
        classifier.cluster_of,
        classifier.n_clusters,
    )
    n_features, n_parts, embedder = len(vocabulary), len(sums), classifier.embedder
    dimensions = len(embedder.centre) if embedder and embedder.centre is not None else 0
    whole = (
        cluster_of,
        frame.theme_of,
        frame.group_of,
        corrections.themes,
        frame.phrases.words,
        model.flag_counts,
        *(getattr(vocabulary, name) for name in _VOCABULARY),
    )
    by_part = (cluster_of, sums.totals, sums.counts, *(getattr(frame, name) for name in _CODEFRAME))
    checks = (
        all(array.shape == (n_parts,) for array in by_part) and all(array.dtype.kind == "i" for array in whole),
        vocabulary.analyser.rules in range(1, RULES + 1),
        sums.features.nnz > 0 and frame.theme_of.min() >= -1 and frame.tally.weights.ndim == 1,
        classifier.weights.shape == vocabulary.kinds.shape == (len(vocabulary.shown),) == (n_features,),
        vocabulary.halves.shape == (n_features, 2) and vocabulary.boilerplate.shape[1:] == (2,),
        -1 <= vocabulary.halves.min() <= vocabulary.halves.max() < n_features,
        0 <= vocabulary.kinds.min() <= vocabulary.kinds.max() <= PIECE == len(classifier.kind_weights) - 1,
        classifier.gains.shape == classifier.weak_below.shape == classifier.floors.shape == (k,),
        sums.vectors.shape == (n_parts, dimensions) and model.flag_counts.shape == (len(FLAGS),),
        classifier.coefficients.shape[1:] == (n_features + dimensions + 1,) and len(classifier.coefficients) <= k,
        (np.diff(cluster_of) >= 0).all() and np.array_equal(np.unique(cluster_of), np.arange(k)),
        sorted(frame.names) == frame.ids.tolist() and 0 <= frame.ids[0] <= frame.ids[-1] < frame.next_id,
        0 <= frame.group_of.min() <= frame.group_of.max() < len(frame.group_names),
        all(0 <= example.subcluster < n_parts for example in model.examples) and sums.features.data.min() >= 0,
        {*frame.definitions, *frame.suggested, *frame.estimates} <= frame.names.keys()
        and model.details.n_examples >= 0,
        frame.phrases.words.shape == (len(frame.phrases.texts), MOST_WORDS)
        and (frame.phrases.words < n_features).all(),
        frame.phrases.lengths.shape == (len(frame.phrases.texts),),
        np.isin(corrections.themes, np.arange(-1, n_parts)).all()
        and corrections.themes.shape == corrections.keys.shape,
        all(keys.dtype == np.uint64 and keys.ndim == 1 for keys in (corrections.keys, model.seen.keys)),
        *(
            one.words.shape[0] <= n_features
            and one.vectors.shape in ((0, len(one.clusters)), (dimensions, len(one.clusters)))
            and one.intercepts.shape == one.clusters.shape != (0,)
            and one.clusters.dtype.kind == "i"
            and np.isin(one.clusters, np.arange(k)).all()
            for one in classifier.detectors
        ),
    )
    if not all(checks):
        raise ValueError("the parts of the model do not match")
