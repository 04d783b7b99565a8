"""Renaming, merging, splitting and cutting. Each only changes which theme a subcluster is in, or a name."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral

import numpy as np

from textshoal.codeframe.codeframe import Codeframe
from textshoal.common.arrays import Array, compact
from textshoal.common.progress import warn
from textshoal.common.threads import serial_blas
from textshoal.errors import TextshoalError
from textshoal.methods.checks import check_integer
from textshoal.methods.tree import EVEN_POWER, build_tree, cut_tree, profile_gram
from textshoal.scoring.encoding import label_key


def cluster_id(frame: Codeframe, cluster: int | str) -> int:
    """The id of a cluster that is given by its id or its name."""
    if isinstance(cluster, Integral) and int(cluster) in frame.names:
        return int(cluster)
    named = [number for number, name in frame.names.items() if name == cluster]
    if len(named) != 1:
        raise TextshoalError(f"The model has no single cluster {cluster!r}; give an id from clusters.csv.")
    return named[0]


def rename(frame: Codeframe, names: Mapping[int | str, str]) -> Codeframe:
    changes = {cluster_id(frame, cluster): name for cluster, name in names.items()}
    if not all(isinstance(name, str) and name.strip() for name in changes.values()):
        raise TextshoalError("A cluster's name must be text, and cannot be blank.")
    group_names, renamed = list(frame.group_names), frame.names | changes
    for theme, group in zip(frame.ids.tolist(), frame.groups, strict=True):
        if theme in changes and frame.groups.count(group) == 1:
            group_names[group] = changes[theme]
    uses = Counter(map(label_key, renamed.values()))
    if alike := [name for name in changes.values() if uses[label_key(name)] > 1]:
        warn(f"Several clusters are now named {alike[0][:80]!r}, and are still counted apart; merge them to join them.")
    return replace(frame, names=renamed, group_names=group_names)


def merge(frame: Codeframe, clusters: Iterable[int | str]) -> Codeframe:
    """The first cluster takes in the others, and keeps its id and name."""
    ids = list(dict.fromkeys(cluster_id(frame, cluster) for cluster in clusters))
    if len(ids) < 2:
        raise TextshoalError("Merging needs two or more different clusters.")
    names = {cluster: name for cluster, name in frame.names.items() if cluster not in ids[1:]}
    return replace(frame, theme_of=np.where(np.isin(frame.theme_of, ids), ids[0], frame.theme_of), names=names)


def split(frame: Codeframe, cluster: int | str, n_parts: int) -> Codeframe:
    """The largest part keeps the id and the name; the others get new ones."""
    own = np.flatnonzero(frame.theme_of == cluster_id(frame, cluster))
    most = np.count_nonzero(frame.part_sizes[own])
    if check_integer("The number of parts", n_parts, 2) > most:
        raise TextshoalError(f"Cluster {cluster!r} divides into at most {most}; to go finer, cluster its rows afresh.")
    parts = compact(frame.theme_of)
    parts[own] = parts.max() + 1 + cut_tree(_tree(frame, own), n_parts)
    return _regrouped(frame, compact(parts))


def cut(frame: Codeframe, n_clusters: int) -> Codeframe:
    """Fewer clusters are unions of the present ones, and more are parts of them."""
    most = np.count_nonzero(frame.part_sizes)
    if check_integer("The number of clusters", n_clusters) > most:
        raise TextshoalError(
            f"This model can be cut into at most {most} clusters; fit again with a larger `n_clusters`."
        )
    return _regrouped(frame, cut_tree(_tree(frame, np.arange(len(frame.theme_of))), n_clusters))


def _tree(frame: Codeframe, own: Array) -> Array:
    """The merges of these subclusters, in which each cluster is whole before it joins another."""
    sums, sizes = frame.classifier.sums, frame.part_sizes[own]
    with serial_blas():
        gram = profile_gram(frame.classifier.weighted(sums)[own], sums.vectors[own], np.maximum(sizes, 1e-9))
    return build_tree(gram, sizes, EVEN_POWER, families=frame.theme_of[own])


def _regrouped(frame: Codeframe, parts: Array) -> Codeframe:
    """Give ids to new sets of subclusters. An old id and its name go to the set that holds most of that cluster."""
    overlap = np.zeros((parts.max() + 1, len(frame.ids)))
    np.add.at(overlap, (parts, compact(frame.theme_of)), frame.part_sizes + 1e-9)
    ids = np.full(len(overlap), -1)
    for old in np.argsort(frame.sizes, kind="stable"):  # where clusters unite, the largest comes last and wins
        ids[overlap[:, old].argmax()] = frame.ids[old]
    new = [part for part in np.argsort(-overlap.sum(axis=1), kind="stable") if ids[part] < 0]
    ids[new] = frame.next_id + np.arange(len(new))
    kept = {cluster: name for cluster, name in frame.names.items() if cluster in ids}
    return replace(frame, theme_of=ids[parts], names=kept, next_id=frame.next_id + len(new)).name_the_rest()
