"""Ending the themes that a codeframe lacks, so that their texts are coded again to the themes that it has."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from msgspec import structs

from textshoal.discovery.classifier import Classifier, weighted
from textshoal.discovery.methods.linear import dot_rows
from textshoal.runtime.arrays import Array, Matrix, membership, stack_rows, unit_rows, unit_vectors
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.decisions import Decisions
from textshoal.themes.kept_texts import KeptTexts
from textshoal.themes.labels import renumbered

CLAIMING_COSINE = 0.1  # between a theme's words and a subcluster that is about them
LEAST_COSINE = 0.1  # between a subcluster and the nearest theme; below it, its texts get no theme
ENDED_SAMPLE = 0  # the fingerprint of no rows


def end_suggested(decisions: Decisions, kept: KeptTexts, classifier: Classifier, new: Collection[int]) -> Decisions:
    """End the suggested themes, and give each of their subclusters, and each scrap, to the nearest theme that is left.

    A subcluster that was dropped earlier stays so, unless it is plainly about one of the `new` themes.
    """
    old = decisions.codeframe
    ended = {theme.id for theme in old.themes if theme.is_suggested}
    codeframe = replace(old.with_themes([], without=ended), scraps=())
    n_subclusters = len(classifier.sums)
    claimed, nearest = _nearest_themes(codeframe, kept, classifier)
    theme_of = old.theme_of(n_subclusters)
    is_open = np.isin(theme_of, list(ended))
    is_open[list(old.scraps)] = True
    theme_of = np.where((theme_of < 0) & np.isin(claimed, list(new)), claimed, theme_of)
    theme_of = np.where(is_open, nearest, theme_of)
    themes = [
        structs.replace(one, subclusters=tuple(np.flatnonzero(theme_of == one.id).tolist())) for one in codeframe.themes
    ]
    heirs = [theme.id for theme in themes if theme.subclusters != codeframe[theme.id].subclusters]

    labels, sample_source = [], decisions.sample_source
    for label in decisions.labels:
        left = renumbered(label, lambda theme: None if theme in ended else theme)
        if left.themes == label.themes:
            labels.append(left)
        elif left.themes:
            labels.append(structs.replace(left, unasked=tuple(sorted({*left.unasked, *heirs} - {*left.themes}))))
        elif label.drawn_from is not None and label.giver == "llm":
            decisions = replace(decisions, llm_source=None)
        elif label.drawn_from is not None:  # without this row, the others are no longer a random sample
            sample_source = ENDED_SAMPLE
    return replace(
        decisions, codeframe=codeframe.with_themes(themes), labels=tuple(labels), sample_source=sample_source
    )


def _nearest_themes(codeframe: Codeframe, kept: KeptTexts, classifier: Classifier) -> tuple[Array, Array]:
    """Return each subcluster's theme or -1: by what was written alone, and after one step of Rocchio's feedback."""
    words = unit_rows(classifier.vocabulary.content(classifier.weighted(classifier.sums)))
    vectors = unit_vectors(classifier.sums.vectors)

    def nearest(theme_words: Matrix, theme_vectors: Array, least: float) -> Array:
        cosines = dot_rows(words, theme_words)
        if theme_vectors.any():
            cosines = (cosines + vectors @ theme_vectors.T) / 2
        return np.where(cosines.max(axis=1) > least, cosines.argmax(axis=1), -1)

    written_words, written_vectors = _as_written(codeframe, kept, classifier)
    claimed = nearest(written_words, written_vectors, CLAIMING_COSINE)
    theme_of = codeframe.theme_of(len(classifier.sums))
    members = np.where(theme_of >= 0, np.searchsorted(codeframe.ids, theme_of), claimed)
    join = membership(members, len(codeframe.ids)).T.tocsr()
    grown_words = unit_rows(written_words + unit_rows(join @ words))
    grown_vectors = unit_vectors(written_vectors + unit_vectors(join @ vectors))
    places = np.where(claimed >= 0, claimed, nearest(grown_words, grown_vectors, LEAST_COSINE))
    ids = np.append(codeframe.ids, -1)
    return ids[claimed], ids[places]


def _as_written(codeframe: Codeframe, kept: KeptTexts, classifier: Classifier) -> tuple[Matrix, Array]:
    """Add up each theme's keywords, name, description and examples, as a unit row of words and a unit embedding."""
    vocabulary = classifier.vocabulary
    keywords, _ = vocabulary.count(vocabulary.analyser.tokenise([", ".join(one.keywords) for one in codeframe.themes]))
    texts = kept.whole.centred(classifier.embedder)
    rows = unit_rows(vocabulary.content(weighted(texts.features, classifier.weights)))
    words, vectors = [], np.zeros((len(codeframe.themes), classifier.dimensions), np.float32)
    for at, theme in enumerate(codeframe.themes):
        seeds = theme.seeds if theme.name_seed is None else (theme.name_seed, *theme.seeds)
        places = kept.places(sorted(set(seeds)))
        join = membership(np.zeros(np.count_nonzero(places >= 0), np.int32), 1).T
        words.append(join @ rows[places[places >= 0]])
        if texts.vectors is not None:
            vectors[at] = texts.vectors[places[places >= 0]].sum(axis=0)
    keyword_rows = unit_rows(vocabulary.content(weighted(keywords, classifier.weights)))
    return unit_rows(unit_rows(stack_rows(words)) + keyword_rows), unit_vectors(vectors)
