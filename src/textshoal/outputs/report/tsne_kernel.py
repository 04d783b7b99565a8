"""The kernel of the map's t-SNE."""

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.runtime.jit import kernel


@kernel
def tsne_gradient(near: Array, x: Array, y: Array, pulls: Array, pushes: Array) -> float:
    """Work out both terms of t-SNE's gradient, with w_ij = 1 / (1 + |p_i - p_j|^2). Return the sum of w_ij over i != j.

    near: (n, n). x and y: (n,), the points p. All are float32.
    pulls (n, 2) receives sum_j near_ij w_ij (p_i - p_j), and pushes (n, 2) receives sum_j w_ij^2 (p_i - p_j).
    """
    total, one = 0.0, np.float32(1)
    for i in range(len(x)):
        pull_x = pull_y = push_x = push_y = own = np.float32(0)
        for j in range(len(x)):
            dx, dy = x[i] - x[j], y[i] - y[j]
            w = one / (one + dx * dx + dy * dy)
            own += w
            pull_x += near[i, j] * w * dx
            pull_y += near[i, j] * w * dy
            push_x += w * w * dx
            push_y += w * w * dy
        pulls[i, 0], pulls[i, 1], pushes[i, 0], pushes[i, 1] = pull_x, pull_y, push_x, push_y
        total += float(own) - 1
    return total
