"""Reading a model file, with checks of all that it holds."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from msgspec import ValidationError, convert, structs

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.discovery.embedder import Embedder, Identity
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.names.phrases import MOST_WORDS, Phrases
from textshoal.discovery.settings import DEFAULTS
from textshoal.errors import TextshoalError
from textshoal.study import compatibility
from textshoal.study.counts import Counts, Tally
from textshoal.study.earlier import Earlier
from textshoal.study.identities import Identities
from textshoal.study.model import Model
from textshoal.study.model_file.entries import COUNTS, DECISIONS, MODEL, PRESENT, Entries
from textshoal.study.model_file.headers import (
    ANY_COUNT,
    FORMAT,
    FORMAT_VERSION,
    CountsHeader,
    DecisionsHeader,
    ModelHeader,
)
from textshoal.study.seen import Seen
from textshoal.study.study import Study
from textshoal.text.analyser import PIECE
from textshoal.text.embedding.encoder import ONNX, SentenceEncoder
from textshoal.text.general import N_UNIT_FLAGS
from textshoal.text.non_answers import FLAGS
from textshoal.text.vocabulary import Vocabulary
from textshoal.text.words import RULES
from textshoal.themes.decisions import Decisions
from textshoal.themes.kept_texts import KeptTexts
from textshoal.themes.learnt import Learnt, Linear
from textshoal.themes.opinions import FromScores

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    RuntimeError,
    ValidationError,
    OverflowError,
    MemoryError,
)


def read_study(path: Path, content: IO[bytes] | None = None) -> Study:
    """Open one study's file, of any release, with no rows in hand. Its `content` may be part of the file at `path`."""
    with reading(path):
        entries = Entries.read(path, content)
        header = entries.headers[MODEL]
        check_format(header, path)
        if header["format_version"] < FORMAT_VERSION:
            entries = compatibility.upgraded(entries)
        model, parameters = model_in(entries)
        return Study(model, parameters, _earlier(entries, model))


def check_format(header: dict[str, Any], path: Path) -> None:
    if header["format"] != FORMAT:
        raise ValueError("another program's file")
    if header["format_version"] > FORMAT_VERSION:
        raise TextshoalError(
            f"{path} is in format {header['format_version']}, newer than this textshoal reads; upgrade textshoal."
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong in reading a model into a message."""
    try:
        yield
    except TextshoalError:
        raise
    except OSError as error:
        raise TextshoalError(f"The model {path} cannot be read ({error.strerror or error}); check its path.") from error
    except _DAMAGE as error:
        raise TextshoalError(
            f"{path} is damaged or is not a textshoal model; give the model.shoal of a fit."
        ) from error


def model_in(entries: Entries) -> tuple[Model, dict[str, Any]]:
    """Return the model that the entries hold, and the parameters that it was fitted with."""
    header = convert(entries.headers[MODEL], ModelHeader, str_keys=True)
    decided = convert(entries.headers[DECISIONS], DecisionsHeader, str_keys=True)
    parameters = {name: header.parameters.get(name, default) for name, default in DEFAULTS.items()}
    convert(parameters["embed_model"], str | None)
    convert([parameters["stop_words"], parameters["missing"]], list[list[str] | None])

    classifier = _classifier(entries, header)
    n_subclusters, n_phrases = len(classifier.sums), len(header.phrases)
    estimates = decided.estimates
    if estimates and estimates.state == PRESENT:
        estimates = structs.replace(estimates, state=decided.decisions.state)
    model = Model(
        classifier=classifier,
        multi=header.multi,
        stability=entries.shaped("stability", n_subclusters),
        subcluster_sizes=entries.shaped("subcluster_sizes", n_subclusters),
        phrases=Phrases(
            header.phrases,
            entries.whole("phrase_words", -1, len(classifier.weights), n_phrases, MOST_WORDS),
            entries.shaped("phrase_lengths", n_phrases),
            entries.matrix("phrase_", n_phrases, n_subclusters),
            are_required=not parameters["keep_texts"],
        ),
        guides=header.guides,
        seen=Seen(entries.keys("seen_keys"), _identities(entries)),
        details=decided.details,
        decisions=decided.decisions,
        kept=_texts(entries, "kept_", classifier, header.multi),
        reference=_texts(entries, "reference_", classifier, header.multi),
        learnt=_learnt(entries, classifier, decided.decisions),
        grade=decided.grade,
        theme_map=decided.theme_map,
        from_scores=decided.scored and FromScores(_linear(entries, "scored_", classifier, 1), *decided.scored),
        estimates=estimates,
        earlier_steps=compatibility.steps_in(entries, decided.released_steps, classifier),
    )
    _check_decisions(model)
    return model, parameters


def _identities(entries: Entries) -> Identities:
    if "seen_ids" not in entries.arrays:
        return Identities()
    ids = entries.shaped("seen_ids", len(entries.arrays["seen_ids"]))
    return Identities(ids.astype(np.uint64), entries.shaped("seen_with_texts", len(ids)).astype(np.uint64))


def _classifier(entries: Entries, header: ModelHeader) -> Classifier:
    n_features, n_clusters = len(header.terms), len(entries.arrays["gains"])
    vocabulary = Vocabulary(
        header.analyser,
        header.terms,
        header.shown,
        kinds=entries.whole("kinds", 0, PIECE + 1, n_features),
        halves=entries.whole("halves", -1, n_features, n_features, 2),
        boilerplate=entries.whole("boilerplate", 0, n_features, len(entries.arrays["boilerplate"]), 2),
    )
    centre = entries.shaped("centre", len(entries.arrays["centre"]))
    embedder = None
    if len(centre):
        then, encoder = header.embed_identity or Identity(ONNX, None, "", []), None
        if header.embed_model:
            encoder = SentenceEncoder(header.embed_model, None, then.backend, None, then.prompt, then.eight_bits)
        embedder = Embedder(encoder, centre, header.embed_identity)
    cluster_of = entries.whole("cluster_of", 0, n_clusters)
    n_led = len(entries.arrays["coefficients"])
    classifier = Classifier(
        vocabulary=vocabulary,
        embedder=embedder,
        weights=entries.shaped("weights", n_features),
        kind_weights=entries.shaped("kind_weights", PIECE + 1),
        n_texts=header.n_texts,
        sums=_sums(entries, "", len(cluster_of), n_features, len(centre)),
        cluster_of=cluster_of,
        gains=entries.shaped("gains", n_clusters),
        shrinkage=header.shrinkage,
        coefficients=entries.shaped("coefficients", n_led, n_features + len(centre) + 1),
        weak_below=entries.shaped("weak_below", n_clusters),
        floors=entries.shaped("floors", n_clusters),
        temperature=header.temperature,
        n_given=header.n_given,
        n_leftover=header.n_leftover,
        n_added=header.n_added,
        embedding_weight=header.embedding_weight,
    )
    is_in_order = (np.diff(cluster_of) >= 0).all() and len(np.unique(cluster_of)) == n_clusters
    is_known = header.analyser.rules in range(1, RULES + 1) and len(header.shown) == n_features
    if not (is_in_order and is_known and classifier.sums.features.nnz and n_led <= n_clusters > header.n_added):
        raise ValueError("the parts of the classifier do not match")
    return classifier


def _sums(entries: Entries, prefix: str, n_rows: int, n_features: int, dimensions: int) -> Sums:
    features = entries.matrix(prefix, n_rows, n_features)
    if features.data.min(initial=0) < 0:
        raise ValueError("a sum of counts is negative")
    totals, counts = entries.shaped(f"{prefix}totals", n_rows), entries.shaped(f"{prefix}counts", n_rows)
    return Sums(features, totals, entries.shaped(f"{prefix}vectors", n_rows, dimensions), counts)


def _texts(entries: Entries, prefix: str, classifier: Classifier, multi: bool) -> KeptTexts:
    if f"{prefix}keys" not in entries.arrays:
        return KeptTexts.empty(classifier)
    keys = entries.keys(f"{prefix}keys")
    starts = entries.whole(f"{prefix}starts", 0, ANY_COUNT, len(keys) + 1)
    n_clauses = int(starts[-1])
    if starts[0] or (np.diff(starts) < 1).any() or (n_clauses > len(keys) and not multi):
        raise ValueError("the clauses do not match the texts")
    vectors = None
    if classifier.embedder:
        vectors = entries.shaped(f"{prefix}vectors", n_clauses, classifier.dimensions).astype(np.float32)
    clauses = Encoded(
        features=entries.matrix(prefix, n_clauses, len(classifier.weights)),
        unknown=entries.whole(f"{prefix}unknown", 0, ANY_COUNT, n_clauses),
        flags=entries.whole(f"{prefix}flags", 0, N_UNIT_FLAGS, n_clauses),
        codes=np.full(n_clauses, -1, np.int32),
        vectors=vectors,
    )
    is_english = entries.shaped(f"{prefix}is_english", n_clauses) != 0
    valences = np.where(is_english, entries.shaped(f"{prefix}valences", n_clauses), np.float32(np.nan))
    return KeptTexts(keys, starts, clauses, entries.shaped(f"{prefix}weights", len(keys)), valences)


def _linear(entries: Entries, prefix: str, classifier: Classifier, n_columns: int) -> Linear:
    words = entries.matrix(prefix, len(classifier.weights), n_columns)
    if not words.has_canonical_format:
        raise ValueError("a word has two coefficients")
    vectors = entries.shaped(f"{prefix}vectors", classifier.dimensions, n_columns)
    return Linear(words, vectors, entries.shaped(f"{prefix}intercepts", n_columns))


def _learnt(entries: Entries, classifier: Classifier, decisions: Decisions) -> Learnt | None:
    if "learnt_themes" not in entries.arrays:
        return None
    themes, keys = entries.whole("learnt_themes", -1, ANY_COUNT), entries.keys("learnt_taught_keys")
    n_columns = len(themes)
    if not (n_columns and np.isin(themes[themes >= 0], decisions.codeframe.ids).all()):
        raise ValueError("the learnt layer does not match the themes")
    return Learnt(
        themes=themes,
        linear=_linear(entries, "learnt_", classifier, n_columns),
        vote_weights=entries.shaped("learnt_vote_weights", n_columns),
        thresholds=entries.shaped("learnt_thresholds", n_columns),
        is_sampled=entries.shaped("learnt_is_sampled", n_columns) != 0,
        taught_keys=keys,
        held_out=entries.shaped("learnt_held_out", len(keys), n_columns),
    )


def _earlier(entries: Entries, model: Model) -> Earlier:
    header = convert(entries.headers[COUNTS], CountsHeader)
    classifier, codeframe = model.classifier, model.codeframe
    themes = entries.whole("tally_themes", -1, codeframe.next_id)
    weights = entries.shaped("tally_weights", len(entries.arrays["tally_weights"]))
    subclusters = entries.whole("tally_subclusters", 0, len(classifier.sums), len(themes))
    tally = Tally(entries.matrix("tally_", len(weights), len(themes)), weights, themes, subclusters)
    flags = entries.whole("flag_counts", 0, ANY_COUNT, len(FLAGS))
    counts = replace(Counts.empty(classifier), tally=tally, flags=flags)
    if "summed_themes" in entries.arrays:
        summed = entries.whole("summed_themes", 0, codeframe.next_id)
        sums = _sums(entries, "summed_", len(summed), len(classifier.weights), classifier.dimensions)
        counts = replace(counts, summed_themes=summed, sums=sums)
    if not all(one.theme in codeframe and 0 <= one.subcluster < len(classifier.sums) for one in header.examples):
        raise ValueError("an example is of no theme")
    return Earlier(counts, header.examples, model.decisions.state if header.state == PRESENT else header.state, None)


def _check_decisions(model: Model) -> None:
    codeframe, classifier = model.codeframe, model.classifier
    ids = codeframe.ids.tolist()
    subclusters = [subcluster for theme in codeframe.themes for subcluster in theme.subclusters]
    subclusters += codeframe.scraps
    labelled = {theme for label in model.decisions.labels for theme in (*label.themes, *label.unsure)}
    checks = (
        ids and ids == sorted(set(ids)) and ids[-1] < codeframe.next_id,
        len(subclusters) == len(set(subclusters)) and all(0 <= one < len(classifier.sums) for one in subclusters),
        all(theme.group < len(codeframe.groups) for theme in codeframe.themes),
        all(theme.parent is None or theme.parent < theme.id for theme in codeframe.themes),
        labelled <= set(ids),
        all(theme in label.themes for label in model.decisions.labels for theme, _ in label.tones),
        model.multi or all(len(label.themes) <= 1 for label in model.decisions.labels),
        all(0 <= key < 2**64 for key in model.decisions.keys),
        all(cluster < classifier.n_clusters for cluster in model.guides.values()),
    )
    if not all(checks):
        raise ValueError("the decisions do not match the model")
