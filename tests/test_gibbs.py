"""The sampler against plain statements of the paper's equations."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from scipy.special import gammaln, softmax, xlogy

from textshoal.discovery.methods.gsdmm.chain import Chain
from textshoal.discovery.methods.gsdmm.method import ChainSettings


def plain_conditional(counts, labels, text, k, alpha, beta, refill):
    logs = []
    for cluster in range(k):
        others = (labels == cluster) & (np.arange(len(labels)) != text)
        held = counts[others].sum(axis=0)
        prior = others.sum() + alpha if others.any() or refill else 0
        words = sum(np.log(held[word] + beta[word] + j) for word in range(len(beta)) for j in range(counts[text, word]))
        length = np.log(held.sum() + beta.sum() + np.arange(counts[text].sum())).sum()
        logs.append(np.log(prior) + words - length if prior else -np.inf)
    return softmax(logs)


def chain_of(counts, labels, **settings):
    order = np.random.default_rng(0).permutation(len(labels))
    return Chain.from_labels(sparse.csr_array(counts), labels, ChainSettings(**settings), order)


@pytest.mark.parametrize(("alpha", "refill"), [(0.1, True), (0, True), (0.1, False)])
@pytest.mark.parametrize("scale", [1, 40, 900], ids=["short", "long", "huge"])
@pytest.mark.parametrize("entropies", [False, True])
def test_probabilities_equal_the_equation(alpha, refill, scale, entropies):
    rng = np.random.default_rng(1)
    counts = rng.poisson(0.7, (14, 9))
    counts[:3] *= scale
    chain = chain_of(
        counts,
        rng.integers(4, size=14),
        max_clusters=6,
        alpha=alpha,
        beta=0.05,
        refill=refill,
        entropy_weights=entropies,
    )
    chain.sweep(rng)  # so that the counts under test have been through some moves
    found = chain.conditionals()
    expected = [plain_conditional(counts, chain.labels, text, 6, alpha, chain.beta, refill) for text in range(14)]
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-12)


def test_entropies_equal_the_equation():
    rng = np.random.default_rng(2)
    counts = rng.poisson(0.4, (40, 12)) + np.eye(40, 12, dtype=int)
    chain = chain_of(counts, rng.integers(5, size=40), max_clusters=5)
    chain.sweep(rng)
    held = np.array([counts[chain.labels == cluster].sum(axis=0) for cluster in np.unique(chain.labels)])
    totals = held.sum(axis=0)
    entropy = np.log(totals) - xlogy(held, held).sum(axis=0) / totals + 2.3e-9 * (held == 0).sum(axis=0)
    np.testing.assert_allclose(chain.entropies(), entropy / entropy.max(), rtol=1e-5)


def test_draws_follow_the_enumerated_posterior():
    counts, k, alpha, beta = np.array([[2, 0, 0], [1, 1, 0], [0, 1, 1], [0, 0, 2]]), 3, 0.5, 0.4

    def partition(labels):
        return tuple(list(labels).index(label) for label in labels)

    states = list(itertools.product(range(k), repeat=4))
    logs = []
    for state in states:
        held = np.array([counts[np.equal(state, cluster)].sum(axis=0) for cluster in range(k)])
        sizes = np.bincount(state, minlength=k)
        logs.append(
            gammaln(sizes + alpha).sum() + gammaln(held + beta).sum() - gammaln(held.sum(axis=1) + 3 * beta).sum()
        )
    posterior = Counter()
    for state, probability in zip(states, softmax(logs), strict=True):
        posterior[partition(state)] += probability

    chain = chain_of(
        counts, np.zeros(4, int), max_clusters=k, alpha=alpha, beta=beta, refill=True, entropy_weights=False
    )
    rng, draws = np.random.default_rng(0), Counter()
    for _ in range(20_000):
        chain.sweep(rng)
        draws[partition(chain.labels)] += 1 / 20_000
    assert sum(abs(draws[state] - posterior[state]) for state in posterior) / 2 < 0.02
