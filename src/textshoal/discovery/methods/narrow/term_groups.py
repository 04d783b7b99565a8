"""The second stage of term selection: groups of terms that two or more texts share.

`held` is always a dense Boolean (texts, terms) array.
"""

import numpy as np

from textshoal.runtime.arrays import Array

POPULATION = 60
GENERATIONS = 150


def largest_groups(held: Array) -> Array:
    """Find, for each term, the most terms that two texts holding it have in common. This is the exact method.

    A term is in a group of b terms exactly when this is at least b.
    """
    ones = held.astype(np.float32)
    shared = ones @ ones.T
    np.fill_diagonal(shared, 0)
    return np.array([shared[np.ix_(texts, texts)].max(initial=0) for texts in map(np.flatnonzero, held.T)], np.int64)


def evolve_groups(held: Array, size: int, enough: int, rng: np.random.Generator) -> list[tuple[int, ...]]:
    """Breed groups of at least `size` terms by the genetic algorithm, until they cover `enough` or time runs out.

    An individual's fitness is the number of texts that hold all of its terms. The fitter half survives.
    """
    ones = held.astype(np.float32)
    sources = held[held.sum(axis=1) >= size]
    if not len(sources):
        return []
    population = _pick(sources[rng.integers(len(sources), size=POPULATION)], np.full(POPULATION, size), rng)
    groups: list[tuple[int, ...]] = []
    covered = np.zeros(held.shape[1], bool)
    for _ in range(GENERATIONS):
        lengths = population.sum(axis=1)
        fitness = np.where(lengths >= size, (population @ ones.T == lengths[:, None]).sum(axis=1), 0)
        ranking = np.argsort(-fitness, kind="stable")
        for individual in population[ranking[fitness[ranking] >= 2]]:
            if (individual > covered).any() and (not groups or (covered | individual).sum() <= enough):
                groups.append(tuple(np.flatnonzero(individual).tolist()))
                covered |= individual
        if covered.sum() >= enough:
            break
        population = _next_generation(population[ranking[: POPULATION // 2]], rng)
    return groups


def _next_generation(survivors: Array, rng: np.random.Generator) -> Array:
    """Return the survivors, with mutants that have gained terms and children that have swapped some."""
    half = len(survivors) // 2
    parents, mothers, fathers = (survivors[rng.integers(len(survivors), size=half)] for _ in range(3))
    mutants = parents | _pick(~parents, rng.integers(1, 3, half), rng)
    swapped = rng.integers(1, np.maximum(mothers.sum(axis=1), 2))
    from_mothers = mothers & ~_pick(mothers, swapped, rng)
    from_fathers = _pick(fathers, swapped + rng.integers(2, size=half), rng)
    children = from_mothers | from_fathers
    return np.vstack([survivors, mutants, children])


def _pick(allowed: Array, counts: Array, rng: np.random.Generator) -> Array:
    """Pick `counts` of each row's allowed terms at random, or all of them if it has fewer."""
    keys = np.where(allowed, rng.random(allowed.shape), 2)
    limits = np.sort(keys, axis=1)[np.arange(len(keys)), np.minimum(counts, allowed.shape[1]) - 1]
    return allowed & (keys <= limits[:, None])
