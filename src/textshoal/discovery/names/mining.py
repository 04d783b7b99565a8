"""Finding the phrases that could name a theme, in a sample of each subcluster's texts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.names.phrases import MOST_WORDS, Phrases
from textshoal.discovery.names.top_words import PARTICLES, top_word_scores
from textshoal.runtime.arrays import Array, hash_strings, mix_bits, values_at
from textshoal.text.analyser import CONTENT, IGNORED, Analyser
from textshoal.text.stop_words import negations
from textshoal.text.tokens import Tokens
from textshoal.text.words import join_words

CHANCE_USES = 1.8  # are taken off, since among so many phrases some occur twice by chance
PER_CLUSTER, PER_SUBCLUSTER = 10, 2
STRANDED = ("after", "for", "in", "to", "with")  # they end a phrase only where they end a clause: "looked after"
SPELLINGS = 4  # uses of a phrase that are read to see how it is written


class Member(NamedTuple):
    subcluster: int
    key: int  # a hash, by which members are sampled
    text: str
    repeats: int


def find_phrases(members: Sequence[Member], classifier: Classifier, least_rows: int) -> Phrases:
    """Each is in `least_rows` rows or more of a cluster. The members are in the order of their subclusters."""
    vocabulary, sums, cluster_of = classifier.vocabulary, classifier.sums, classifier.cluster_of
    analyser, texts = vocabulary.analyser, [one.text for one in members]
    parts, repeats = np.array([(one.subcluster, one.repeats) for one in members], np.int64).reshape(-1, 2).T
    tokens, levels = analyser.tokenise(texts), (cluster_of, np.arange(len(sums)))
    marked, level_sums = analyser.with_negations(tokens), (classifier.cluster_sums, sums)
    scores = [top_word_scores(one, vocabulary) for one in level_sums]
    features, rows = vocabulary.numbers_of(marked.forms)[marked.ids], tokens.rows()
    is_content = np.append(vocabulary.kinds == CONTENT, [False, False])[features]
    is_keyword = is_content & (values_at(scores[0][cluster_of] + scores[1], parts[rows], features.clip(0)) > 0)
    is_keyword &= np.array([len(form) > 2 or not form.isdigit() for form in tokens.forms], bool)[tokens.ids]
    starts, lengths, keys = _spans(tokens, analyser, is_keyword)

    # A phrase is counted apart in each cluster, and once in a text.
    keys += cluster_of[parts[rows[starts]]].astype(np.uint64)
    once = np.unique(mix_bits(keys) + rows[starts].astype(np.uint64), return_index=True)[1]
    once = once[np.lexsort((starts[once], keys[once]))]
    kind = np.unique(keys[once], return_inverse=True)[1]
    once = once[np.bincount(kind, repeats[rows[starts[once]]])[kind] >= least_rows]
    starts, lengths = starts[once], lengths[once]
    _, first, phrase = np.unique(keys[once], return_index=True, return_inverse=True)

    weights = 1 + np.log(repeats)
    weights = (weights / np.bincount(parts, weights)[parts])[rows[starts]]
    weights *= 1 - CHANCE_USES / np.bincount(phrase, repeats[rows[starts]])[phrase]
    shares = sparse.csr_array((weights.astype(np.float32), (phrase, parts[rows[starts]])), (len(first), len(sums)))
    words = _distinct_words(np.where(is_content, features, -1), starts[first], lengths[first])
    found = Phrases([], words, lengths[first].astype(np.int32), shares)
    best = (
        found.ranked(labels, sums, own_sums, own_scores, most)[1]
        for labels, own_sums, own_scores, most in zip(
            levels, level_sums, scores, (PER_CLUSTER, PER_SUBCLUSTER), strict=True
        )
    )
    kept, ends = np.union1d(*best), np.append(first[1:], len(starts))
    uses = ((starts[first[at] : ends[at]], int(lengths[first[at]])) for at in kept)
    names = [_as_written(tokens, texts, own, repeats[rows[own]], length, analyser) for own, length in uses]
    return replace(found, texts=names, words=words[kept], lengths=found.lengths[kept], shares=shares[kept])


def _spans(tokens: Tokens, analyser: Analyser, is_keyword: Array) -> tuple[Array, Array, Array]:
    """The start, length and hash of each run of words from a keyword to a keyword that parts no word from its negation.

    It may also start with a negation, or end with a particle or, outside English, a negation.
    """
    terms, n_tokens, not_words = analyser.terms(tokens.forms), len(tokens.ids), negations(analyser.languages)
    is_negation, is_particle, is_stranded = (
        np.array([form in words for form in tokens.forms], bool)[tokens.ids]
        for words in (not_words, PARTICLES, STRANDED)
    )
    hashes = hash_strings(term for _, term in terms)[tokens.ids]
    is_break = np.array([kind == IGNORED for kind, _ in terms], bool)[tokens.ids]
    runs, negation_of = np.where(is_break, -1, np.cumsum(is_break) + tokens.rows()), np.arange(n_tokens)
    negated, negation = analyser.negations_in(tokens)
    negation_of[negated] = negation
    goes_on = np.roll(runs, -1) == runs
    is_particle = (is_particle | (is_stranded & ~goes_on)) & np.roll(is_keyword & goes_on, 1)
    may_end = (is_keyword & ~is_negation & ~np.roll(is_particle, -1)) | is_particle
    if analyser.languages[:1] != ["en"]:  # as in "funktioniert nicht"
        may_end = (may_end | is_negation) & ~(np.roll(is_negation, -1) & goes_on)
    starts = np.flatnonzero(is_keyword | (is_negation & ~is_break))
    keys, found = np.zeros(len(starts), np.uint64), []
    for length in range(1, MOST_WORDS + 1):
        last = np.minimum(starts + length - 1, n_tokens - 1)
        whole = (starts + length <= n_tokens) & (runs[last] == runs[starts]) & (negation_of[last] >= starts)
        starts, keys = starts[whole], mix_bits(keys[whole] + hashes[last[whole]])
        ends = may_end[last[whole]] if length > 1 else is_keyword[starts] & ~np.roll(is_particle, -1)[starts]
        found.append((starts[ends], np.full(np.count_nonzero(ends), length), keys[ends]))
    starts, lengths, keys = map(np.concatenate, zip(*found, strict=True))
    return starts, lengths, keys


def _distinct_words(features: Array, starts: Array, lengths: Array) -> Array:
    places = np.arange(MOST_WORDS)
    words = np.where(places < lengths[:, None], features[np.minimum(starts[:, None] + places, len(features) - 1)], -1)
    words = -np.sort(-words, axis=1)
    words[:, 1:][words[:, 1:] == words[:, :-1]] = -1
    return words.astype(np.int32)


def _as_written(
    tokens: Tokens, texts: Sequence[str], starts: Array, repeats: Array, length: int, analyser: Analyser
) -> str:
    """Its commonest words, with their hyphens, and with only the capitals that every use has."""
    uses = [*map(tuple, tokens.ids[starts[:, None] + np.arange(length)].tolist())]
    counts = Counter[tuple[int, ...]]()
    for use, count in zip(uses, repeats.tolist(), strict=True):
        counts[use] += count
    usual = counts.most_common(1)[0][0]
    words, own = [tokens.forms[form] for form in usual], starts[[use == usual for use in uses]][:SPELLINGS]
    found = (_find(words, texts[row]) for row in np.searchsorted(tokens.indptr, own, "right") - 1)
    written = min(filter(None, found), key=lambda one: (sum(map(str.isupper, one)), one), default=join_words(words))
    written, first = " ".join(written.replace(" #", " ").split()), written.split()[0]
    if written.istitle() and "de" in analyser.languages:
        return written
    if written.istitle() or (written.isupper() and len(written) > 4):
        return written.lower() if written.isascii() else join_words(words)
    return first.lower() + written[len(first) :] if first.istitle() and "de" not in analyser.languages else written


def _find(words: list[str], text: str) -> str:
    plain, phrase = text.lower().replace("’", "'"), join_words(words).lower()
    if len(plain) == len(text) and (at := f" {plain}".find(f" {phrase}")) >= 0:
        return text[at : at + len(phrase)]
    match = re.search(r"\W{0,3}".join(re.escape(word).replace("'", "['’]") for word in words), text, re.IGNORECASE)
    return match[0] if match else ""
