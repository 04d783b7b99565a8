"""The collapsed Gibbs sampler of the Dirichlet multinomial mixture.

With text d left out, cluster k holds m_k texts and n_k words, c_kw of them the word w. A text of L words, with
N_w copies of w, joins k with probability proportional to (Eq. 25 of the paper, and Eq. 28 with entropies as beta)

    (m_k + alpha) * prod_w prod_{j<N_w} (c_kw + beta_w + j) / prod_{i<L} (n_k + B + i),    B = sum_w beta_w.

Dividing by prod_w prod_j (beta_w + j), which no cluster changes, leaves

    base_k(L) * prod_w prod_j (1 + c_kw / (beta_w + j)),    base_k(L) = (m_k + alpha) / prod_i (n_k + B + i).

The second factor is 1 unless k holds w, so each word keeps a list of its (cluster, count) entries. The bases of all
short lengths are one table, in which a move changes two columns. Long texts share one cached row, and their weights
are held as mantissa * 2^exponent, so none overflows.

Indices are unsigned because Numba checks every signed one for wrap-around.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.runtime.jit import helper, kernel, uint64

ABSENT_ENTROPY = 2.3e-9  # -p ln p of a probability clipped at 1e-10
RESCALE_ABOVE = 1e280
NO_EXPONENT = -(2**40)
Whole: TypeAlias = Any  # a Python or NumPy integer


@helper
def _entropies(totals: Array, log_totals: Array, c_log_c: Array, used: Array, n_alive: int, beta: Array) -> float:
    """Write H_w / max H into `beta` (words,) and return its sum: Eq. 26 and 27.

    H_w = ln n_w - (sum_k c_kw ln c_kw) / n_w + 2.3e-9 * (clusters that lack w), and n_w is `totals`.
    """
    for word in range(len(beta)):
        spread = log_totals[word] - c_log_c[word] / max(totals[word], 1.0)
        # A word in one cluster has no spread; the running sum would leave rounding error in its place.
        spread = spread if used[word] > 1 else 0.0
        beta[word] = spread + ABSENT_ENTROPY * max(n_alive - used[word], 1e-9)
    largest = 0
    bits = beta.view(np.int64)  # positive floats sort as their bits do, and an integer maximum vectorises
    for word in range(len(beta)):
        largest = max(largest, bits[word])
    scale = 1.0 / np.int64(largest).view(np.float64)
    total = 0.0
    for word in range(len(beta)):
        beta[word] *= scale
        total += beta[word]
    return total


@helper
def _long_base(prior: float, words: Any, length: int) -> tuple[float, int]:
    """Return prior / prod_{i<length} (words + i), as a mantissa and a power of two."""
    power = (math.lgamma(words) - math.lgamma(words + length)) / math.log(2.0)
    whole = math.floor(power)
    return prior * math.exp((power - whole) * math.log(2.0)), whole


@helper
def _fill_bases(bases: Array, cluster: Whole, prior: float, words: Any) -> None:
    """Set bases[L, cluster] = prior / prod_{i<L} (words + i) in place, for every short length L."""
    product = 1.0
    for length in range(uint64(len(bases))):
        bases[length, uint64(cluster)] = prior / product
        product *= words + length


@helper
def _prior(size: Whole, alpha: float, refill: bool) -> float:
    """Return m_k + alpha, or 0 for an empty cluster that may not be refilled."""
    return size + alpha if size > 0 or refill else 0.0


@helper
def _move_exponents_out(weights: Array, exponents: Array, n: int, add: bool) -> None:
    """Bring each weight into [1, 2). The powers of two taken out are added to `exponents`, or replace them."""
    for k in range(n):
        power = (np.float64(weights[k]).view(np.int64) >> 52) - 1023
        earlier = exponents[k] if add else 0
        exponents[k] = earlier + power if weights[k] > 0 else NO_EXPONENT
        weights[k] *= np.int64((1023 - power) << 52).view(np.float64)


@helper
def _move_exponents_in(weights: Array, exponents: Array, n: int) -> None:
    """Multiply each weight by 2^(its exponent - the largest)."""
    largest = NO_EXPONENT
    for k in range(n):
        largest = max(largest, exponents[k])
    for k in range(n):
        gap = exponents[k] - largest
        # Weights 2^-500 of the best can never be drawn; zeroing them avoids slow subnormal arithmetic.
        weights[k] *= np.int64((1023 + gap if gap > -500 else 0) << 52).view(np.float64)


@helper
def _choose(weights: Array, n: int, own: Whole, uniform: float) -> Whole:
    """Draw in proportion to the weights, or take the largest if `uniform` is negative."""
    choice = max(own, 0)
    if uniform < 0:
        for k in range(n):
            if weights[k] > weights[choice]:
                choice = k
        return choice
    total = 0.0
    for k in range(n):
        total += weights[k]
    left: Any = uniform * total
    if own >= 0:  # most texts stay, so their own cluster is tried first
        left -= weights[own]
        if left < 0:
            return own
        weights[own] = 0.0
    for k in range(n):
        if weights[k] > 0:
            choice = k
            left -= weights[k]
            if left < 0:
                break
    return choice


@helper
def _add_count(entries: Array, first: int, n_entries: Whole, cluster: Whole, change: Whole) -> tuple[Whole, Whole]:
    """Change a cluster's count in one word's list. Returns the old count and the list's new length."""
    at = uint64(first)
    end = uint64(first + n_entries)
    while at < end and entries[at, 0] != cluster:
        at += uint64(1)
    if at == end:
        entries[at, 0], entries[at, 1] = cluster, change
        return 0, n_entries + 1
    old = np.int64(entries[at, 1])
    entries[at, 1] = old + change
    if old + change == 0:
        last = end - uint64(1)
        entries[at, 0], entries[at, 1] = entries[last, 0], entries[last, 1]
        return old, n_entries - 1
    return old, n_entries


@kernel
def sweep(
    texts: tuple[Array, Array, Array, Array],
    longest_short: int,
    table: tuple[Array, Array, Array],
    word_stats: tuple[Array, Array, Array, Array],
    sizes: Array,
    n_words: Array,
    labels: Array,
    beta: Array,
    alpha: float,
    refill: bool,
    refresh_every: int,
    uniforms: Array,
    weights_out: Array,
) -> int:
    """Visit each text once and move it to a cluster drawn from its conditional. Returns how many moved.

    texts: CSR (indptr, word, count) and each text's length. Long texts are fastest when grouped by length.
    longest_short: the greatest length L for which no base can underflow.
    table: for each word, where its list starts and how long it is; and the entries (capacity, 2).
    word_stats: each word's total, its logarithm and its sum of c ln c; and a table of c ln c.
    sizes, n_words: m_k and n_k (clusters,). labels (texts,): -1 for a text that is not counted yet.
    refill: whether an empty cluster can be chosen, with weight alpha.
    refresh_every: if above 0, `beta` (words,) is replaced by the entropies every so many texts.
    uniforms (texts,): in [0, 1); negative to take the most probable cluster; NaN to skip the text.
    weights_out: if it has rows, it receives the unnormalised conditionals (texts, clusters) and nothing moves.

    Changes the table, the sums of c ln c, sizes, n_words, labels and, with refreshing, beta.
    """
    indptr, words, counts, lengths = texts
    starts, used, entries = table
    totals, log_totals, c_log_c, x_log_x = word_stats
    n_clusters = len(sizes)
    bases = np.empty((longest_short + 1, n_clusters))
    long_bases = np.empty(n_clusters)
    weights = np.empty(n_clusters)
    long_exponents = np.empty(n_clusters, np.int64)
    exponents = np.empty(n_clusters, np.int64)

    # Clusters from n_open on are all empty, so one slot stands for them all.
    n_open = 0
    n_alive = 0
    beta_sum = 0.0
    all_words = 0.0
    for k in range(n_clusters):
        if sizes[k] > 0:
            n_open = k + 1
            n_alive += 1
    for word in range(len(beta)):
        beta_sum += beta[word]
        all_words += totals[word]

    moved = 0
    n_filled = 0
    long_length = -1
    until_refresh = 0
    for text in range(len(labels)):
        if refresh_every > 0 and until_refresh == 0:
            beta_sum = _entropies(totals, log_totals, c_log_c, used, n_alive, beta)
            n_filled = 0
            long_length = -1
            until_refresh = refresh_every
        until_refresh -= 1
        if math.isnan(uniforms[text]):
            continue
        length = lengths[text]
        own: Whole = np.int64(labels[text])
        n = min(n_open + 1, n_clusters)
        is_long = length > longest_short
        for k in range(n_filled, n):
            _fill_bases(bases, k, _prior(sizes[k], alpha, refill), n_words[k] + beta_sum)
        n_filled = n

        # The text stays in its cluster's counts, and is subtracted as they are read.
        if is_long:
            for k in range(n):
                if length != long_length:
                    prior = _prior(sizes[k], alpha, refill)
                    long_bases[k], long_exponents[k] = _long_base(prior, n_words[k] + beta_sum, length)
                weights[k], exponents[k] = long_bases[k], long_exponents[k]
            long_length = length
            if own >= 0:
                prior = _prior(sizes[own] - 1, alpha, refill)
                weights[own], exponents[own] = _long_base(prior, n_words[own] - length + beta_sum, length)
        else:
            for k in range(n):
                weights[k] = bases[uint64(length), k]
            if own >= 0:
                product = 1.0
                for i in range(n_words[own] - length, n_words[own]):
                    product *= beta_sum + i
                weights[own] = _prior(sizes[own] - 1, alpha, refill) / product

        bound = all_words + alpha * n_clusters + 1.0
        rescaled = is_long
        bound = max(bound, bound / beta_sum)
        for position in range(uint64(indptr[text]), uint64(indptr[text + 1])):
            word = words[position]
            copies = np.int64(counts[position])
            first = uint64(starts[word])
            for j in range(copies):
                step = 1.0 / (beta[word] + j)
                growth = 1.0 + totals[word] * step
                bound *= growth
                if bound > RESCALE_ABOVE:
                    _move_exponents_out(weights, exponents, n, rescaled)
                    bound = 2.0 * growth
                    rescaled = True
                for at in range(first, first + uint64(used[word])):
                    cluster = entries[at, 0]
                    others = np.int64(entries[at, 1]) - (copies if cluster == own else 0)
                    weights[cluster] *= 1.0 + others * step
        if rescaled:
            _move_exponents_out(weights, exponents, n, rescaled)
            _move_exponents_in(weights, exponents, n)

        if len(weights_out):
            for k in range(n_clusters):
                weights_out[text, k] = weights[min(k, n_open)]
            continue
        if n > n_open and uniforms[text] >= 0:
            weights[n_open] *= n_clusters - n_open
        chosen = _choose(weights, n, own, uniforms[text])
        if chosen == own:
            continue

        moved += 1
        labels[text] = chosen
        for side in range(0 if own >= 0 else 1, 2):
            k, sign = (own, -1) if side == 0 else (chosen, 1)
            for position in range(uint64(indptr[text]), uint64(indptr[text + 1])):
                word = words[position]
                change = sign * np.int64(counts[position])
                old, used[word] = _add_count(entries, starts[word], np.int64(used[word]), k, change)
                c_log_c[word] += x_log_x[old + change] - x_log_x[old]
            n_alive += int(sizes[k] == 0) - int(sizes[k] + sign == 0)
            sizes[k] += sign
            n_words[k] += sign * length
            prior = _prior(sizes[k], alpha, refill)
            _fill_bases(bases, k, prior, n_words[k] + beta_sum)
            if is_long:
                long_bases[k], long_exponents[k] = _long_base(prior, n_words[k] + beta_sum, length)
        if chosen == n_open or not is_long:
            n_open = max(n_open, chosen + 1)
            long_length = -1
    return moved


@kernel
def renumber(table: tuple[Array, Array, Array], new_numbers: Array) -> None:
    """Replace each entry's cluster by `new_numbers[cluster]`, in place."""
    starts, used, entries = table
    for word in range(len(used)):
        for at in range(uint64(starts[word]), uint64(starts[word] + used[word])):
            entries[at, 0] = new_numbers[entries[at, 0]]
