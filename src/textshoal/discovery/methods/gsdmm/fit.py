"""GSDMM and GSDMM+ as methods of the text model, and as members of the consensus."""

from dataclasses import replace

import numpy as np

from textshoal.discovery.methods import agreement
from textshoal.discovery.methods.dataset import Clustering, Dataset
from textshoal.discovery.methods.gsdmm.chain import Chain, count_words
from textshoal.discovery.methods.gsdmm.method import ChainSettings
from textshoal.discovery.methods.linear import shared_columns
from textshoal.discovery.methods.partition import SWEEPS, Partition, at_least
from textshoal.discovery.methods.tree import EVEN_POWER, build_tree, cut_tree, gram_matrix
from textshoal.runtime.arrays import Array, Matrix, compact, document_frequency, scale_columns, with_data
from textshoal.runtime.progress import Sweep, report_sweep
from textshoal.runtime.threads import thread_map

QUICK_SWEEPS = 6  # GSDMM+ has nearly settled by then
QUICK_CLUSTERS = 500  # that a quick chain starts with, unless more than half as many are asked for
CHAINS = 4  # the first gives the result; the others show how stable it is


def quick_chains(
    counts: Matrix, n_clusters: int | None, rngs: list[np.random.Generator], n_jobs: int | None
) -> list[Array]:
    """Run a short GSDMM+ chain for each generator, on which words each text holds, and return their labels."""
    held = shared_columns(with_data(counts, np.ones(counts.nnz, np.int64)))
    settings = ChainSettings(min(max(QUICK_CLUSTERS, 2 * (n_clusters or 0)), counts.shape[0]), n_iter=QUICK_SWEEPS)
    return thread_map(lambda rng: _run(held, settings, rng)[0], rngs, n_jobs)


def find_mixture(
    data: Dataset, n_clusters: int | None, settings: ChainSettings, rng: np.random.Generator, n_jobs: int | None
) -> Clustering:
    """Find the sampler's clusters, and merge or split them to `n_clusters`."""
    if n_clusters == 1 or len(data) == 1:
        return Clustering(np.zeros(len(data), np.int32), [], [])
    counts = _whole(data.counts)
    settings = replace(settings, max_clusters=max(settings.max_clusters, n_clusters or 0))
    results = thread_map(lambda rng: _run(counts, settings, rng), rng.spawn(CHAINS), n_jobs)
    chains = [labels for labels, _ in results]
    _, history = results[0]
    if n_clusters is None:
        # GSDMM+ leaves stray clusters for its merge to clear up; GSDMM's own count is its answer.
        n_clusters = agreement.natural_count(chains) if settings.entropy_weights else chains[0].max() + 1
    crispness = agreement.crispness(chains, n_clusters)
    labels, *runs = (_resize(data, fine, n_clusters, crispness, rng) for fine in chains)
    return Clustering(labels, runs, history, crispness, words_only=True)


def _run(counts: Matrix, settings: ChainSettings, rng: np.random.Generator) -> tuple[Array, list[Sweep]]:
    chain = Chain.start(counts, settings, rng)
    history = []
    for sweep in chain.run(rng):
        history.append(sweep)
        report_sweep("Sampling", len(history), sweep)
    return compact(chain.labels), history


def _resize(data: Dataset, fine: Array, n_clusters: int, crispness: float, rng: np.random.Generator) -> Array:
    """Bring the fine clusters to `n_clusters`. Where themes are crisp, the merge is the paper's, by TF-ICF.

    On raw text, stray small clusters resemble nothing and the large ones would all merge first, so sizes count too.
    """
    sizes = np.bincount(fine)
    power = EVEN_POWER * (1 - crispness)
    if len(sizes) < n_clusters:
        return Partition(data.rows, at_least(fine, n_clusters, rng), n_clusters, data.weights).refine(SWEEPS).labels
    gram = gram_matrix(tf_icf(count_words(data.counts, fine, len(sizes))))
    return cut_tree(build_tree(gram, sizes, power), n_clusters)[fine]


def _whole(counts: Matrix) -> Matrix:
    return with_data(counts, counts.data.astype(np.int64))


def tf_icf(word_counts: Matrix) -> Matrix:
    """Multiply the word counts by 1 + ln((1 + clusters) / (1 + clusters that hold the word)): Eq. 29 and 30."""
    icf = 1 + np.log((1 + word_counts.shape[0]) / (1 + document_frequency(word_counts)))
    return scale_columns(word_counts, icf)
