"""The merge tree over clusters, which every method shares."""

import numpy as np

from textshoal.discovery.kernels.tree import merge_all
from textshoal.discovery.methods.linear import dot_rows, root_centroids
from textshoal.runtime.arrays import Array, Matrix, compact, document_frequency, unit_vectors

MERGE_EMBEDDING_WEIGHT = 0.67  # at 1, different stories on one subject merge
EVEN_POWER = 0.55  # suits themes that shade into each other
DENSE_ONE_IN = 10  # a feature is common if one row in so many holds it


def gram_matrix(sums: Matrix) -> Array:
    """Return the rows' dot products. Common features make most of the work, and are far quicker as a dense table."""
    is_common = document_frequency(sums) * DENSE_ONE_IN >= sums.shape[0]
    common, rare = sums[:, is_common].toarray(), sums[:, ~is_common]
    return (common @ common.T + dot_rows(rare, rare)).astype(np.float64)


def build_tree(gram: Array, sizes: Array, power: float, families: Array | None = None) -> Array:
    """Return the (n - 1, 2) merges of n clusters; see `kernels.tree.merge_all`.

    A power of 0 merges by cosine alone. A larger one merges small clusters first, and so evens out the sizes.
    """
    n = len(sizes)
    merges = np.empty((n - 1, 2), np.int64)
    families = np.zeros(n, np.int64) if families is None else families.astype(np.int64)
    merge_all(gram.astype(np.float64), np.maximum(sizes, 1e-9).astype(np.float64), families, float(power), merges)
    return merges


def cut_tree(merges: Array, n_clusters: int) -> Array:
    """Return each fine cluster's cluster, numbered from 0, when merging stops at `n_clusters`."""
    n_fine = len(merges) + 1
    owner = np.arange(n_fine)
    for kept, absorbed in merges[: max(n_fine - n_clusters, 0)][::-1].tolist():
        owner[absorbed] = owner[kept]
    return compact(owner)


def profile_gram(sums: Matrix, vector_sums: Array | None, sizes: Array, vector_share: float = 1) -> Array:
    """Return the dot products of the clusters' square-root centroids, joined with embeddings and scaled by size."""
    gram = gram_matrix(root_centroids(sums))
    if vector_sums is not None and vector_sums.size:
        directions = unit_vectors(vector_sums)
        gram += vector_share * MERGE_EMBEDDING_WEIGHT * (directions @ directions.T)
    return gram * sizes * sizes[:, None]
