"""Writing a model file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import IO, Any

import numpy as np
from msgspec import structs, to_builtins

from textshoal.discovery.classifier import Sums
from textshoal.discovery.settings import saved_parameters
from textshoal.study import compatibility
from textshoal.study.model import Model
from textshoal.study.model_file.entries import COUNTS, DECISIONS, MODEL, PRESENT, Entries
from textshoal.study.model_file.headers import FORMAT, FORMAT_VERSION, CountsHeader, DecisionsHeader, ModelHeader
from textshoal.study.study import Study
from textshoal.themes.kept_texts import KeptTexts
from textshoal.themes.learnt import Linear
from textshoal.version import VERSION


def write_study(file: IO[bytes], study: Study) -> None:
    saved = study.without_rows()
    if not saved.settings.keep_texts:
        saved = _without_texts(saved)
    entries = classifier_entries(saved.model, saved.parameters) | decision_entries(saved.model) | _count_entries(saved)
    entries.write(file)


def _without_texts(study: Study) -> Study:
    """Leave out the texts that a study took in before it was told to keep none."""
    model = study.model
    labels = tuple(structs.replace(label, text=None) for label in model.decisions.labels)
    model = replace(model, decisions=replace(model.decisions, labels=labels), reference=model.reference.only(()))
    return replace(study, model=model, earlier=replace(study.earlier, examples=[]))


def classifier_entries(model: Model, parameters: Mapping[str, Any]) -> Entries:
    """Return the part of a model that only a fit or new words change."""
    classifier = model.classifier
    vocabulary, embedder = classifier.vocabulary, classifier.embedder
    header = ModelHeader(
        format=FORMAT,
        format_version=FORMAT_VERSION,
        written_by=VERSION,
        parameters=saved_parameters(parameters),
        multi=model.multi,
        analyser=vocabulary.analyser,
        terms=vocabulary.terms,
        shown=vocabulary.shown,
        n_texts=classifier.n_texts,
        shrinkage=classifier.shrinkage,
        temperature=classifier.temperature,
        n_given=classifier.n_given,
        n_leftover=classifier.n_leftover,
        n_added=classifier.n_added,
        embedding_weight=classifier.embedding_weight,
        embed_model=embedder.model_name if embedder else None,
        embed_identity=embedder.identity if embedder else None,
        phrases=model.phrases.texts,
        guides=model.guides,
    )
    entries = Entries({MODEL: _as_json(header)})
    entries.put_fields("", vocabulary, ("kinds", "halves", "boilerplate"))
    entries.put_fields("", classifier, ("weights", "kind_weights", "cluster_of", "gains", "coefficients"))
    entries.put_fields("", classifier, ("weak_below", "floors"))
    _put_sums(entries, "", classifier.sums)
    entries.put_fields("", model, ("stability", "subcluster_sizes"))
    entries.put_fields("phrase_", model.phrases, ("words", "lengths"))
    entries.put_matrix("phrase_", model.phrases.shares)
    entries.arrays["seen_keys"] = model.seen.keys
    if model.seen.identities:
        entries.put_fields("seen_", model.seen.identities, ("ids", "with_texts"))
    entries.arrays["centre"] = np.asarray(embedder.centre if embedder else [], np.float32)
    return entries


def decision_entries(model: Model) -> Entries:
    """Return what people decided, and what was learnt from that."""
    entries, estimates = Entries(), model.estimates
    if estimates and estimates.state == model.decisions.state:
        estimates = structs.replace(estimates, state=PRESENT)
    steps = compatibility.put_steps(entries, model.earlier_steps)
    scored: Any = None
    if model.from_scores:
        scored = model.from_scores.n_rows, model.from_scores.best
        _put_linear(entries, "scored_", model.from_scores.linear)
    entries.headers[DECISIONS] = _as_json(
        DecisionsHeader(model.decisions, model.details, estimates, steps, scored, model.grade, model.theme_map)
    )
    _put_texts(entries, "kept_", model.kept)
    _put_texts(entries, "reference_", model.reference)
    if learnt := model.learnt:
        entries.put_fields("learnt_", learnt, ("themes", "vote_weights", "thresholds", "taught_keys", "held_out"))
        _put_linear(entries, "learnt_", learnt.linear)
        entries.arrays["learnt_is_sampled"] = learnt.is_sampled.astype(np.int8)
    return entries


def _count_entries(study: Study) -> Entries:
    earlier, counts = study.earlier, study.earlier.counts
    header = CountsHeader(PRESENT if study.sizes_are_current else earlier.state, earlier.examples)
    entries = Entries({COUNTS: _as_json(header)}, {"flag_counts": counts.flags})
    entries.put_fields("tally_", counts.tally, ("weights", "themes", "subclusters"))
    entries.put_matrix("tally_", counts.tally.sets)
    entries.arrays["summed_themes"] = counts.summed_themes
    no_rows = study.model.classifier.sums.take(slice(0))  # brings older sums to the vocabulary's width
    _put_sums(entries, "summed_", Sums.stacked([counts.sums, no_rows]))
    return entries


def _put_linear(entries: Entries, prefix: str, linear: Linear) -> None:
    entries.put_fields(prefix, linear, ("vectors", "intercepts"))
    entries.put_matrix(prefix, linear.words)


def _put_sums(entries: Entries, prefix: str, sums: Sums) -> None:
    entries.put_fields(prefix, sums, ("totals", "vectors", "counts"))
    entries.put_matrix(prefix, sums.features)


def _put_texts(entries: Entries, prefix: str, texts: KeptTexts) -> None:
    if not len(texts):
        return
    entries.put_fields(prefix, texts, ("keys", "starts", "weights"))
    entries.put_fields(prefix, texts.clauses, ("unknown", "flags"))
    entries.put_matrix(prefix, texts.clauses.features)
    entries.arrays[f"{prefix}valences"] = np.nan_to_num(texts.valences)
    entries.arrays[f"{prefix}is_english"] = np.isfinite(texts.valences).astype(np.int8)
    if texts.clauses.vectors is not None:
        entries.arrays[f"{prefix}vectors"] = texts.clauses.vectors.astype(np.float16)


def _as_json(header: object) -> Any:
    return to_builtins(header, enc_hook=np.generic.item)
