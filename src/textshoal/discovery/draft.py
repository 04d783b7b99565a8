"""From a fit's clusters to a first draft of themes: twins are joined, and scraps are left with no theme."""

from dataclasses import dataclass

import numpy as np

from textshoal.discovery.classifier import Classifier, Sums
from textshoal.discovery.methods.consensus.repeats import unite_alike
from textshoal.discovery.names.cohesion import cohesion, find_mixed
from textshoal.discovery.names.top_words import FEW_TEXTS, TopWord, top_words_of
from textshoal.runtime.arrays import Array, compact, unit_rows
from textshoal.text.general_words import NO_SUBJECT

TWIN_COSINE = 0.5  # between two clusters' words; large ones on different subjects reach .4 through common words
TEXT_TWIN_COSINE = 0.75  # whole texts share more, as a card that is lost does with one that is late
LEEWAY = 1.12  # on the number of themes that is wanted; the usual 32 then come to 40 with the general ones
LEADING_WORDS = 3
LEAST_FOCUS = 0.3  # of a cluster's clauses, that its commonest subject word must be in
HUB_SHARE = 0.6  # of a word's uses that must be in the clusters which it joins; "flight" is in most of an airline's


@dataclass(frozen=True)
class Draft:
    """A draft says which subclusters make each theme, and which are scraps."""

    themes: list[tuple[int, ...]]
    scraps: tuple[int, ...] = ()

    @classmethod
    def of(cls, classifier: Classifier, theme_of: Array, is_kept: Array) -> "Draft":
        """Make a draft from each cluster's theme, and which of those themes are kept."""
        themes = theme_of[classifier.cluster_of]
        kept = [tuple(np.flatnonzero(themes == theme).tolist()) for theme in np.flatnonzero(is_kept)]
        return cls(kept, tuple(np.flatnonzero(~is_kept[themes]).tolist()))


def draft_of_texts(classifier: Classifier, stability: Array) -> Draft:
    """Draft the themes of whole texts. A cluster is a scrap if it is mixed, or if its top word is no subject."""
    clusters = classifier.cluster_sums
    top_words = top_words_of(clusters, classifier.vocabulary)
    leads = np.array([own[0].text if own else str(number) for number, own in enumerate(top_words)])
    theme_of = np.arange(len(clusters))
    rows = unit_rows(classifier.vocabulary.content(classifier.weighted(clusters)))
    for lead in np.unique(leads):
        alike = np.flatnonzero((leads == lead) & (classifier.floors == 0))
        if len(alike) > 1:
            united = unite_alike(rows[alike], clusters.counts[alike], np.arange(len(alike)), TEXT_TWIN_COSINE)
            theme_of[alike] = alike[np.unique(united, return_index=True)[1]][united]
    has_no_subject = np.array([_focus(own) < LEAST_FOCUS and _is_led_by_filler(own) for own in top_words])
    is_scrap = (find_mixed(clusters, classifier, stability) | has_no_subject) & (classifier.floors == 0)
    is_scrap &= clusters.counts >= FEW_TEXTS  # so few cannot show what they share
    if clusters.counts[is_scrap].sum() > clusters.counts.sum() / 2:  # then the texts are loose, and not the clusters
        is_scrap[:] = False
    theme_of = compact(theme_of)
    return Draft.of(classifier, theme_of, np.bincount(theme_of, ~is_scrap) > 0)


def draft_of_clauses(classifier: Classifier, most: int) -> Draft:
    """Draft at most `most` themes from a larger number of clusters of clauses.

    A clause earns a theme by its words, so a cluster is a scrap unless many of its clauses share a word that is a
    subject. Of the others, those are kept that hold the most clauses most closely.
    """
    theme_of = _with_twins_joined(classifier)
    sums = classifier.cluster_sums.grouped(theme_of)
    has_a_subject = np.array([_focus(own) >= LEAST_FOCUS for own in top_words_of(sums, classifier.vocabulary)])
    is_repeated = np.bincount(theme_of, classifier.floors) > 0
    if not has_a_subject.any():
        has_a_subject[:] = True
    merits = np.where(is_repeated, np.inf, cohesion(sums, classifier) * sums.counts)
    ranked = np.argsort(-merits, kind="stable")
    is_kept = np.zeros(len(sums), bool)
    is_kept[ranked[(has_a_subject | is_repeated)[ranked]][:most]] = True
    return Draft.of(classifier, theme_of, is_kept)


def _with_twins_joined(classifier: Classifier) -> Array:
    """Return each cluster's theme. Twins have much the same words, or one's subject is in many clauses of both."""
    clusters: Sums = classifier.cluster_sums
    is_open = classifier.floors == 0
    rows = unit_rows(classifier.vocabulary.content(classifier.weighted(clusters)))
    theme_of = np.arange(len(clusters)) + len(clusters)
    theme_of[is_open] = unite_alike(rows[is_open], clusters.counts[is_open], np.arange(is_open.sum()), TWIN_COSINE)
    theme_of = compact(theme_of)

    sums = clusters.grouped(theme_of)
    subjects = [
        {one.text: one.share for one in _subjects(own) if one.share >= LEAST_FOCUS}
        for own in top_words_of(sums, classifier.vocabulary)
    ]
    for theme in np.unique(theme_of[~is_open]):
        subjects[theme] = {}
    joined = np.arange(len(sums))
    for theme, own in enumerate(subjects):
        if own and joined[theme] == theme:
            word = max(own, key=own.__getitem__)
            twins = [other for other, shares in enumerate(subjects) if word in shares and joined[other] == other]
            if _share_of_uses(word, twins, sums, classifier) >= HUB_SHARE:
                joined[np.isin(joined, twins)] = theme
    return compact(joined)[theme_of]


def _share_of_uses(word: str, themes: list[int], sums: Sums, classifier: Classifier) -> float:
    """Return the share of a word's uses that are in these themes."""
    uses = sums.features[:, [classifier.vocabulary.shown.index(word)]].toarray().ravel()
    return float(uses[themes].sum() / uses.sum())


def _subjects(top_words: list[TopWord]) -> list[TopWord]:
    return [one for one in top_words[:LEADING_WORDS] if not NO_SUBJECT.issuperset(one.words)]


def _focus(top_words: list[TopWord]) -> float:
    """Return the largest share of a cluster's texts that one of its leading subject words is in."""
    return max((one.share for one in _subjects(top_words)), default=0.0)


def _is_led_by_filler(top_words: list[TopWord]) -> bool:
    return not top_words or NO_SUBJECT.issuperset(top_words[0].words)
