"""From a sample to a scorer, by any of the methods."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from textshoal.common.arrays import Array, compact, document_frequency, join_columns, offsets, unit_rows
from textshoal.common.progress import log
from textshoal.common.threads import serial_blas
from textshoal.errors import TextshoalError
from textshoal.methods import agreement
from textshoal.methods.consensus import find_consensus
from textshoal.methods.guided import find_guided
from textshoal.methods.linear import inverse_document_frequency
from textshoal.methods.mixture import find_mixture
from textshoal.methods.narrow import find_narrow
from textshoal.methods.partition import SWEEPS, Partition
from textshoal.methods.repeats import repeated_themes
from textshoal.methods.space import Outcome, Space
from textshoal.model.calibration import best_bases, fill_empty_bases
from textshoal.model.embedding import Embedder
from textshoal.model.sample import Sample
from textshoal.model.scorer import Leaves, Scorer
from textshoal.model.settings import Settings
from textshoal.text.analyser import CONTENT, PIECE
from textshoal.text.options import no_words_error
from textshoal.text.selection import need_for_pieces
from textshoal.text.vocabulary import Vocabulary

# Content words, function words, pairs, pieces. The others far outnumber the words, and must not outweigh them.
KIND_WEIGHTS = (1.0, 0.4, 0.4, 0.25)
LEAVES_PER_CLUSTER, LEAST_LEAVES = 4, 100  # how finely a model can be split later; they move no text
MIN_SIZE_ATTEMPTS = 30
MOST_REPEATED = 8  # themes of one repeated text; with the usual working number, still no more than 40 in all
NEAR_COPY = 0.8  # of a repeated text's own score: a word more or less, but not one word in common


@dataclass(frozen=True)
class Lesson:
    scorer: Scorer
    embedder: Embedder | None
    outcome: Outcome

    @property
    def stability(self) -> Array:
        return agreement.stability(self.outcome.labels, self.outcome.runs)

    def without_embeddings(self) -> "Lesson":
        """The same clusters, scored by their words alone."""
        scorer, leaves = self.scorer, self.scorer.leaves
        steer = scorer.steer[:0, : len(scorer.weights) + 1] if leaves.vectors.size else scorer.steer
        return Lesson(
            replace(scorer, leaves=replace(leaves, vectors=leaves.vectors[:, :0]), steer=steer), None, self.outcome
        )


def learn(
    sample: Sample, *, vocabulary: Vocabulary, settings: Settings, embedder: Embedder | None, least_rows: float
) -> Lesson:
    """`least_rows` is the smallest size of a cluster, in rows of the sample."""
    _check_enough_texts(sample, vocabulary, settings)
    if embedder and sample.texts.vectors is not None:
        embedder = replace(embedder, centre=sample.texts.vectors.mean(axis=0))
    sample, rng = sample.centred(embedder), np.random.default_rng(settings.seed)
    n_texts, kind_weights = len(sample.texts), np.array(KIND_WEIGHTS)
    kind_weights[PIECE] *= need_for_pieces(n_texts)
    idf = inverse_document_frequency(np.maximum(document_frequency(sample.texts.features), 1), n_texts)
    space = sample.space(vocabulary, idf * kind_weights[vocabulary.kinds])
    with serial_blas():
        outcome = _find(space, sample, settings, rng)
        log.debug("Building the scorer")
        if outcome.words_only:
            kind_weights = np.eye(len(KIND_WEIGHTS))[CONTENT]
        weights = idf * kind_weights[vocabulary.kinds] * (1 if outcome.emphasis is None else outcome.emphasis)
        if outcome.words_only or outcome.emphasis is not None:
            space = sample.space(vocabulary, weights)
        for _ in range(MIN_SIZE_ATTEMPTS):
            scorer = _scorer(sample, space, outcome, weights.astype(np.float32), kind_weights, rng)
            labels = _without_tiny(scorer, sample, space, least_rows, settings.n_clusters is not None, rng)
            if labels is None:
                return Lesson(scorer, embedder, outcome)
            outcome = replace(outcome, labels=labels, n_repeated=0)
    raise TextshoalError(
        f"{scorer.n_bases} clusters of at least {settings.min_size} texts each were not found; ask for fewer clusters "
        "or a lower `min_size`."
    )


def deal_leaves(space: Space, bases: Array, rng: np.random.Generator, n_leaves: int) -> tuple[Array, Array]:
    """Divide each base by k-means, a large one into more leaves. Gives each text's leaf and each leaf's base."""
    order, sizes = np.argsort(bases, kind="stable"), np.bincount(bases)
    rows = space.rows if space.vectors is None else unit_rows(join_columns([space.rows, space.vectors]))
    rows, starts = rows[order], offsets(sizes)
    wanted = np.minimum(
        np.clip(np.round(n_leaves * sizes / len(bases)), 3, 24), np.maximum(sizes // 2, sizes.clip(0, 2))
    )
    first_leaf, leaf = offsets(wanted), np.empty(len(bases), np.int32)
    for base, count in enumerate(wanted.astype(int).tolist()):
        indptr, texts = rows.indptr[starts[base] : starts[base + 1] + 1], order[starts[base] : starts[base + 1]]
        entries = slice(indptr[0], indptr[-1])
        used, columns = np.unique(rows.indices[entries], return_inverse=True)
        own = sparse.csr_array((rows.data[entries], columns, indptr - indptr[0]), shape=(len(texts), len(used) + 1))
        leaf[texts] = first_leaf[base] + Partition.random(own, count, rng, space.weights[texts]).refine(SWEEPS).labels
    return leaf, np.repeat(np.arange(len(sizes), dtype=np.int32), wanted.astype(int))


def _check_enough_texts(sample: Sample, vocabulary: Vocabulary, settings: Settings) -> None:
    if not (vocabulary.kinds[sample.texts.features.indices] == CONTENT).any():
        raise no_words_error()
    codes, k = sample.texts.codes, settings.n_clusters or 1
    most = np.sum(codes < 0) + codes.max() + 1
    if k > most:
        kind = "names and distinct unlabelled texts" if codes.max() >= 0 else "texts that differ in their words"
        raise TextshoalError(f"{k} clusters were asked for, but there are only {most} {kind}; ask for fewer.")


def _find(space: Space, sample: Sample, settings: Settings, rng: np.random.Generator) -> Outcome:
    k, codes = settings.n_clusters, sample.texts.codes
    if settings.method == "guided":
        return find_guided(space, codes, k or codes.max() + 1, rng, settings.n_jobs)
    if sample.words is not None:
        return find_narrow(space, sample.words, k, settings.selection, rng, settings.n_jobs)
    if k == 1 or len(space) == 1:
        return Outcome(np.zeros(len(space), np.int32), [], [])
    if settings.method == "consensus":
        outcome = find_consensus(space, k, rng, settings.n_jobs)
        return _with_repeats_apart(outcome, space, sample.repeats, settings, rng)
    return find_mixture(space, k, settings.chain, rng, settings.n_jobs)


def _with_repeats_apart(
    outcome: Outcome, space: Space, repeats: Array, settings: Settings, rng: np.random.Generator
) -> Outcome:
    """Their themes are added to those found, or with a given k take the place of up to half of them."""
    themes, k = repeated_themes(space, outcome.labels, repeats), settings.n_clusters
    themes[themes >= (min(MOST_REPEATED, k // 2) if k else MOST_REPEATED)] = -1
    n_repeated, rest = int(themes.max()) + 1, np.flatnonzero(themes < 0)
    if not n_repeated or (k and len(rest) < k - n_repeated):
        return outcome
    if k:
        outcome = find_consensus(space.take(rest), k - n_repeated, rng, settings.n_jobs)

    def with_themes(labels: Array) -> Array:
        joined = themes + len(space)
        joined[rest] = labels if k else labels[rest]
        return compact(joined)

    runs = [*map(with_themes, outcome.runs)]
    return replace(outcome, labels=with_themes(outcome.labels), runs=runs, n_repeated=n_repeated)


def _scorer(
    sample: Sample, space: Space, outcome: Outcome, weights: Array, kind_weights: Array, rng: np.random.Generator
) -> Scorer:
    k = int(outcome.labels.max()) + 1
    leaf, base = deal_leaves(space, outcome.labels, rng, max(LEAVES_PER_CLUSTER * k, LEAST_LEAVES))
    leaves = Leaves.of(sample.texts.features, space.vectors, weights, leaf, space.weights, base).rounded()
    shrinkage = outcome.shrinkage * float(np.sum(leaves.mass @ weights)) / k
    no_steer = np.zeros((0, len(weights) + leaves.vectors.shape[1] + 1), np.float32)
    steer = no_steer if outcome.steer is None else outcome.steer
    floors = np.where(np.arange(k) < k - outcome.n_repeated, 0, 1e-9)
    scorer = Scorer(weights, kind_weights, len(space), leaves, np.ones(k), shrinkage, steer, np.zeros(k), floors)
    for closed in np.flatnonzero(floors):
        rows = scorer.rows(sample.texts.take(np.flatnonzero(outcome.labels == closed)))[0]
        floors[closed] = NEAR_COPY * scorer.base_scores(rows)[:, closed].min()
    return scorer


def _without_tiny(
    scorer: Scorer, sample: Sample, space: Space, least_rows: float, keep_count: bool, rng: np.random.Generator
) -> Array | None:
    """None if every cluster is large enough. Otherwise tiny ones are dissolved, and large ones split instead."""
    if least_rows <= 1 or scorer.n_bases == 1:
        return None
    labels = best_bases(fill_empty_bases(scorer, sample.texts) if keep_count else scorer, sample.texts)
    sizes = np.bincount(labels, sample.repeats, scorer.n_bases)
    tiny = (sizes < least_rows) & (np.arange(len(sizes)) > sample.texts.codes.max())
    if not tiny.any():
        return None
    # The smallest half goes first, since their texts may lift the others over the limit.
    dissolved = np.flatnonzero(tiny)[np.argsort(sizes[tiny], kind="stable")][: (tiny.sum() + 1) // 2]
    labels = compact(best_bases(scorer, sample.texts, barred=dissolved))
    while keep_count and labels.max() + 1 < scorer.n_bases:
        movable = np.where(sample.texts.codes < 0, labels, -1)
        texts = np.flatnonzero(movable == np.bincount(movable[movable >= 0]).argmax())
        halves = Partition.random(space.rows[texts], min(2, len(texts)), rng).refine(SWEEPS).labels
        labels[texts[halves == halves.max()]] = labels.max() + 1
    return compact(labels)
