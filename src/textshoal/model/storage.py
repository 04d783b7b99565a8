"""The model file: a zip of JSON and .npy arrays, with no pickle. docs/model-file.md describes it."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict, astuple
from pathlib import Path
from typing import IO, Annotated, Any, Required, TypedDict

import numpy as np
from msgspec import Meta, ValidationError, convert
from scipy import sparse

from textshoal.common.arrays import Array
from textshoal.common.progress import Sweep
from textshoal.errors import TextshoalError
from textshoal.model.embedding import Embedder
from textshoal.model.scorer import Leaves, Scorer
from textshoal.model.themes import Themes
from textshoal.model.verdicts import Example, Tally
from textshoal.text.analyser import PIECE, Analyser
from textshoal.text.embeddings import SentenceEncoder
from textshoal.text.non_answers import FLAGS
from textshoal.text.vocabulary import Vocabulary
from textshoal.version import VERSION

FORMAT = "textshoal-model"
FORMAT_VERSION = 2
HEADER = "model.json"
MOST_BYTES = 2 << 30
MOST_HEADER_BYTES = 256 << 20
_SCORER_NUMBERS = {"n_texts": int, "shrinkage": float, "temperature": float}
_SCORER_ARRAYS = ("weights", "kind_weights", "gains", "steer", "weak_below", "floors")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, AttributeError, RuntimeError)


class _Update(TypedDict):
    new: list[int]
    added: list[tuple[int, float]]


class _Findings(TypedDict, total=False):
    method: Required[str]
    sample: int
    text_columns: list[str]
    promoted_words: dict[str, list[str]]
    selected_terms: list[str]
    selection: dict[str, Any]
    update: _Update


def write_model(file: IO[bytes], themes: Themes, parameters: dict[str, Any]) -> None:
    vocabulary, scorer, leaves, embedder = themes.vocabulary, themes.scorer, themes.scorer.leaves, themes.embedder
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": VERSION,
        "parameters": parameters,
        "analyser": asdict(vocabulary.analyser),
        "terms": vocabulary.terms,
        "shown": vocabulary.shown,
        "scorer": {name: getattr(scorer, name) for name in _SCORER_NUMBERS},
        "embed_model": embedder.model_name if embedder else None,
        "names": sorted(themes.names.items()),
        "group_names": themes.group_names,
        "next_id": themes.next_id,
        "examples": [vars(example) for example in themes.tally.examples],
        "history": [astuple(sweep) for sweep in themes.history],
        "findings": themes.findings,
    }
    arrays = {
        **{name: getattr(vocabulary, name) for name in ("kinds", "halves", "boilerplate")},
        **{name: getattr(scorer, name) for name in _SCORER_ARRAYS},
        **{f"leaf_{name}": getattr(leaves, name) for name in ("base", "volume", "vectors", "counts")},
        **{f"mass_{name}": getattr(leaves.mass, name) for name in ("data", "indices", "indptr")},
        **{name: getattr(themes, name) for name in ("owner", "leaf_groups", "leaf_stability")},
        "leaf_sizes": themes.tally.sizes,
        "flag_counts": themes.tally.flags,
        "centre": embedder.centre if embedder else np.empty(0, np.float32),
    }
    with zipfile.ZipFile(file, "w") as archive:
        # ZipInfo's fixed date keeps the same model the same bytes.
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header, default=np.generic.item), zipfile.ZIP_DEFLATED, 1)
        for name, array in arrays.items():
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), buffer.getvalue(), zipfile.ZIP_DEFLATED, 1)


def read_model(path: Path) -> tuple[Themes, dict[str, Any]]:
    """The model and the parameters that it was fitted with."""
    try:
        with zipfile.ZipFile(path) as archive:
            header = _header(archive, path)
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            arrays = {name[:-4]: np.load(io.BytesIO(archive.read(name)), allow_pickle=False) for name in names}
        if header["format_version"] == 1:
            arrays |= _missing_from_format_1(arrays)
        themes = _themes(header, arrays)
        _check_consistent(themes)
        convert([header["parameters"].get("embed_model"), header["embed_model"]], list[str | None])
        convert(header["parameters"].get("stop_words"), list[str] | None)
        return themes, dict(header["parameters"])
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


def _missing_from_format_1(arrays: dict[str, Array]) -> dict[str, Array]:
    """A leaf's texts are counted from the sums of their lengths and of their lengths' inverses, to a few percent."""
    entries = arrays["mass_data"] * np.square(arrays["weights"][arrays["mass_indices"]], dtype=np.float64)
    lengths = np.diff(np.append(0, np.cumsum(entries))[arrays["mass_indptr"]])
    return {"floors": np.zeros_like(arrays["gains"]), "leaf_counts": np.sqrt(np.abs(lengths * arrays["leaf_volume"]))}


def _themes(header: dict[str, Any], arrays: dict[str, Array]) -> Themes:
    if not all(array.dtype.kind in "iuf" and np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("arrays must hold finite numbers")
    features = (arrays[name] for name in ("kinds", "halves", "boilerplate"))
    vocabulary = Vocabulary(convert(header["analyser"], Analyser), header["terms"], header["shown"], *features)
    entries = (arrays["mass_data"], arrays["mass_indices"], arrays["mass_indptr"])
    mass = sparse.csr_array(entries, shape=(len(arrays["leaf_base"]), len(vocabulary)))
    leaves = Leaves(arrays["leaf_base"], mass, arrays["leaf_volume"], arrays["leaf_vectors"], arrays["leaf_counts"])
    fields: dict[str, Any] = {name: kind(header["scorer"][name]) for name, kind in _SCORER_NUMBERS.items()}
    fields |= {name: arrays[name] for name in _SCORER_ARRAYS}
    scorer = Scorer(leaves=leaves, **fields)
    encoder = SentenceEncoder(header["embed_model"]) if header["embed_model"] else None
    return Themes(
        vocabulary,
        scorer,
        Embedder(encoder, arrays["centre"]) if len(arrays["centre"]) else None,
        arrays["owner"],
        arrays["leaf_groups"],
        arrays["leaf_stability"],
        Tally(arrays["leaf_sizes"], arrays["flag_counts"], convert(header["examples"], list[Example])),
        dict(convert(header["names"], list[tuple[int, str]])),
        convert(header["group_names"], list[str]),
        convert(header["next_id"], Annotated[int, Meta(lt=2**30)]),
        [Sweep(*sweep) for sweep in convert(header["history"], list[tuple[int, int]])],
        dict(convert(header["findings"], _Findings)),
    )


def _check_consistent(themes: Themes) -> None:
    """The kernels check no bounds, so every shape and index is checked here."""
    vocabulary, scorer, leaves = themes.vocabulary, themes.scorer, themes.scorer.leaves
    leaves.mass.check_format(full_check=True)
    numbers = (leaves.base, themes.owner, themes.leaf_groups, vocabulary.kinds, vocabulary.halves, themes.tally.flags)
    n_features, n_leaves = len(vocabulary), len(leaves)
    dimensions = len(themes.embedder.centre) if themes.embedder and themes.embedder.centre is not None else 0
    by_leaf = (
        leaves.base,
        leaves.volume,
        leaves.counts,
        themes.owner,
        themes.leaf_groups,
        themes.leaf_stability,
        themes.tally.sizes,
    )
    texts = [*vocabulary.terms, *vocabulary.shown, *themes.names.values(), *themes.group_names]
    checks = (
        all(array.shape == (n_leaves,) for array in by_leaf),
        all(array.dtype.kind == "i" for array in (*numbers, vocabulary.boilerplate)),
        (np.diff(leaves.mass.indptr) >= 0).all() and leaves.mass.nnz > 0,  # SciPy skips this if there are no entries
        scorer.weights.shape == vocabulary.kinds.shape == (len(vocabulary.shown),) == (n_features,),
        vocabulary.halves.shape == (n_features, 2)
        and -1 <= vocabulary.halves.min() <= vocabulary.halves.max() < n_features,
        0 <= vocabulary.kinds.min() <= vocabulary.kinds.max() <= PIECE == len(scorer.kind_weights) - 1,
        vocabulary.boilerplate.shape[1:] == (2,) and themes.tally.flags.shape == (len(FLAGS),),
        scorer.gains.shape == scorer.weak_below.shape == scorer.floors.shape == (scorer.n_bases,),
        leaves.vectors.shape == (n_leaves, dimensions),
        scorer.steer.shape[1:] == (n_features + dimensions + 1,) and len(scorer.steer) <= scorer.n_bases,
        (np.diff(leaves.base) >= 0).all() and np.array_equal(np.unique(leaves.base), np.arange(scorer.n_bases)),
        sorted(themes.names) == themes.ids.tolist() and 0 <= themes.ids[0] <= themes.ids[-1] < themes.next_id,
        0 <= themes.leaf_groups.min() <= themes.leaf_groups.max() < len(themes.group_names),
        all(0 <= example.leaf < n_leaves for example in themes.tally.examples),
        all(isinstance(text, str) for text in texts) and scorer.temperature > 0 and leaves.mass.data.min() >= 0,
    )
    if not all(checks):
        raise ValueError("the parts of the model do not match")
