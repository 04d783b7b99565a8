"""Finding the phrases that could name a theme, in a sample of each subcluster's texts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.names.phrases import MOST_WORDS, Phrases
from textshoal.discovery.names.top_words import LEAST_CODE_DIGITS, PARTICLES, top_word_scores
from textshoal.runtime.arrays import Array, hash_strings, mix_bits, values_at
from textshoal.text.analyser import CONTENT, IGNORED, Analyser
from textshoal.text.stop_words import negations
from textshoal.text.tokens import Tokens
from textshoal.text.words import join_words

CHANCE_USES = 1.8  # are taken off, since among so many phrases some occur twice by chance
PER_CLUSTER = 10  # phrases that are kept
PER_SUBCLUSTER = 2
STRANDED = ("after", "for", "in", "to", "with")  # they end a phrase only where they end a clause: "looked after"
SPELLINGS = 4  # uses of a phrase that are read to see how it is written
LONGEST_ACRONYM = 4  # characters; a longer phrase in capitals is put in lower case


class Member(NamedTuple):
    """A member is one of the distinct texts that stand for a subcluster."""

    subcluster: int
    key: int  # a hash, by which members are sampled
    text: str
    repeats: int


def find_phrases(members: Sequence[Member], classifier: Classifier, least_rows: int) -> Phrases:
    """Find the best phrases of each cluster and subcluster, among those in `least_rows` rows or more of a cluster.

    The members must be in the order of their subclusters.
    """
    vocabulary = classifier.vocabulary
    analyser = vocabulary.analyser
    sums = classifier.sums
    cluster_of = classifier.cluster_of
    texts = [one.text for one in members]
    subclusters = np.array([one.subcluster for one in members], np.int64)
    repeats = np.array([one.repeats for one in members], np.int64)
    cluster_scores = top_word_scores(classifier.cluster_sums, vocabulary)
    subcluster_scores = top_word_scores(sums, vocabulary)

    # These arrays have an entry for each token.
    tokens = analyser.tokenise(texts)
    marked = analyser.with_negations(tokens)
    features = vocabulary.features_of(marked.forms)[marked.ids]
    rows = tokens.rows()
    is_subject = (vocabulary.kinds == CONTENT) & ~vocabulary.is_idle
    is_content = np.append(is_subject, [False, False])[features]  # -1 and -2 stand for no feature
    has_score = values_at(cluster_scores[cluster_of] + subcluster_scores, subclusters[rows], features.clip(0)) > 0
    is_small_number = np.array([len(form) < LEAST_CODE_DIGITS and form.isdigit() for form in tokens.forms], bool)
    is_top_word = is_content & has_score & ~is_small_number[tokens.ids]

    # These have an entry for each use of a phrase.
    starts, lengths, keys = _spans(tokens, analyser, is_top_word)
    keys += cluster_of[subclusters[rows[starts]]].astype(np.uint64)  # a phrase is counted apart in each cluster
    counted = _counted_uses(keys, starts, rows[starts], repeats, least_rows)
    starts = starts[counted]
    lengths = lengths[counted]
    _, first, phrase_of_use = np.unique(keys[counted], return_index=True, return_inverse=True)
    row_of_use = rows[starts]

    text_weights = 1 + np.log(repeats)
    text_shares = text_weights / np.bincount(subclusters, text_weights)[subclusters]
    n_rows = np.bincount(phrase_of_use, repeats[row_of_use])
    use_shares = text_shares[row_of_use] * (1 - CHANCE_USES / n_rows[phrase_of_use])
    shares = sparse.csr_array(
        (use_shares.astype(np.float32), (phrase_of_use, subclusters[row_of_use])), shape=(len(first), len(sums))
    )
    words = _distinct_words(np.where(is_content, features, -1), starts[first], lengths[first])
    found = Phrases(texts=[], words=words, lengths=lengths[first].astype(np.int32), shares=shares)

    _, best_of_clusters, _ = found.ranked(cluster_of, sums, classifier.cluster_sums, cluster_scores, PER_CLUSTER)
    _, best_of_subclusters, _ = found.ranked(np.arange(len(sums)), sums, sums, subcluster_scores, PER_SUBCLUSTER)
    kept = np.union1d(best_of_clusters, best_of_subclusters)
    ids = tokens.ids.tolist()
    uses = list(zip(starts.tolist(), row_of_use.tolist(), strict=True))
    bounds = np.append(first, len(uses)).tolist()
    written = []
    for phrase, length in zip(kept.tolist(), found.lengths[kept].tolist(), strict=True):
        own = uses[bounds[phrase] : bounds[phrase + 1]]
        by_forms = [(tuple(ids[start : start + length]), members[row]) for start, row in own]
        written.append(_as_written(by_forms, tokens.forms, analyser))
    return Phrases(texts=written, words=words[kept], lengths=found.lengths[kept], shares=shares[kept])


def _counted_uses(keys: Array, starts: Array, rows: Array, repeats: Array, least_rows: int) -> Array:
    """Choose the uses that count: one in each text, of the phrases that are in `least_rows` rows or more.

    `keys`, `starts` and `rows` describe each use, and `repeats` each text. The result is ordered by key, then by start.
    """
    _, once = np.unique(mix_bits(keys) + rows.astype(np.uint64), return_index=True)
    once = once[np.lexsort((starts[once], keys[once]))]
    _, phrase = np.unique(keys[once], return_inverse=True)
    n_rows = np.bincount(phrase, repeats[rows[once]])
    return once[n_rows[phrase] >= least_rows]


def _spans(tokens: Tokens, analyser: Analyser, is_top_word: Array) -> tuple[Array, Array, Array]:
    """Return the start, length and hash of each run of words that could be a phrase.

    A phrase runs from a top word to a top word, and parts no word from its negation. It may also start with a negation,
    or end with a particle or, outside English, a negation.
    """
    terms = analyser.terms(tokens.forms)
    n_tokens = len(tokens.ids)
    hashes = hash_strings(term for _, term in terms)[tokens.ids]
    is_break = np.array([kind == IGNORED for kind, _ in terms], bool)[tokens.ids]
    runs = np.where(is_break, -1, np.cumsum(is_break) + tokens.rows())  # a number for each unbroken run of words
    goes_on = np.roll(runs, -1) == runs

    is_negation = tokens.are_among(negations(analyser.languages))
    negated, negation = analyser.negations_in(tokens)
    negation_of = np.arange(n_tokens)  # a word that is not negated has its own place
    negation_of[negated] = negation

    could_be_particle = tokens.are_among(PARTICLES) | (tokens.are_among(STRANDED) & ~goes_on)
    is_particle = could_be_particle & np.roll(is_top_word & goes_on, 1)
    is_before_particle = np.roll(is_particle, -1)
    may_stand_alone = is_top_word & ~is_before_particle
    may_end = (may_stand_alone & ~is_negation) | is_particle
    if analyser.languages[:1] != ["en"]:  # as in "funktioniert nicht"
        is_before_negation = np.roll(is_negation, -1) & goes_on
        may_end = (may_end | is_negation) & ~is_before_negation

    starts = np.flatnonzero(is_top_word | (is_negation & ~is_break))
    keys = np.zeros(len(starts), np.uint64)
    found_starts = []
    found_lengths = []
    found_keys = []
    for length in range(1, MOST_WORDS + 1):
        last = np.minimum(starts + length - 1, n_tokens - 1)
        is_whole = (starts + length <= n_tokens) & (runs[last] == runs[starts]) & (negation_of[last] >= starts)
        starts = starts[is_whole]
        last = last[is_whole]
        keys = mix_bits(keys[is_whole] + hashes[last])
        is_phrase = may_stand_alone[starts] if length == 1 else may_end[last]
        found_starts.append(starts[is_phrase])
        found_lengths.append(np.full(np.count_nonzero(is_phrase), length))
        found_keys.append(keys[is_phrase])
    return np.concatenate(found_starts), np.concatenate(found_lengths), np.concatenate(found_keys)


def _distinct_words(features: Array, starts: Array, lengths: Array) -> Array:
    """Return a row of `MOST_WORDS` features for each phrase, the highest first, with -1 for a repeat or none."""
    places = np.arange(MOST_WORDS)
    token_places = np.minimum(starts[:, None] + places, len(features) - 1)
    words = np.where(places < lengths[:, None], features[token_places], -1)
    words = -np.sort(-words, axis=1)
    is_repeat = words[:, 1:] == words[:, :-1]
    words[:, 1:][is_repeat] = -1
    return words.astype(np.int32)


def _as_written(uses: Sequence[tuple[tuple[int, ...], Member]], forms: list[str], analyser: Analyser) -> str:
    """Spell a phrase in its commonest words, with their hyphens, and with only the capitals that every use has.

    A use is the numbers of some `forms`, and the member that holds them.
    """
    counts: dict[tuple[int, ...], int] = defaultdict(int)
    for numbers, member in uses:
        counts[numbers] += member.repeats
    usual = max(counts, key=counts.__getitem__)
    words = [forms[number] for number in usual]
    texts = [member.text for numbers, member in uses if numbers == usual]
    spellings = [_find(words, text) for text in texts[:SPELLINGS]]
    spelling = min(filter(None, spellings), key=_fewest_capitals, default=join_words(words))

    first_word = spelling.split()[0]
    written = " ".join(spelling.replace(" #", " ").split())
    is_german = "de" in analyser.languages  # its nouns keep their capitals
    if written.istitle() and is_german:
        return written
    if written.istitle() or (written.isupper() and len(written) > LONGEST_ACRONYM):
        return written.lower() if written.isascii() else join_words(words)
    if first_word.istitle() and not is_german:
        return first_word.lower() + written[len(first_word) :]
    return written


def _fewest_capitals(spelling: str) -> tuple[int, str]:
    """Return the sort key that puts the spelling with the fewest capitals first."""
    return sum(map(str.isupper, spelling)), spelling


def _find(words: list[str], text: str) -> str:
    """Return the stretch of the text that spells these words, or "" if there is none."""
    plain = text.lower().replace("’", "'")
    phrase = join_words(words).lower()
    if len(plain) == len(text):  # otherwise places in one are not places in the other
        at = f" {plain}".find(f" {phrase}")
        if at >= 0:
            return text[at : at + len(phrase)]
    pattern = r"\W{0,3}".join(re.escape(word).replace("'", "['’]") for word in words)
    match = re.search(pattern, text, re.IGNORECASE)
    return match[0] if match else ""
