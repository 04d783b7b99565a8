"""Renaming, merging, splitting and cutting. Each only changes which cluster a leaf belongs to, or a name."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral

import numpy as np

from textshoal.common.arrays import Array, compact
from textshoal.common.progress import warn
from textshoal.common.threads import serial_blas
from textshoal.errors import TextshoalError
from textshoal.methods.tree import EVEN_POWER, build_tree, cut_tree, profile_gram
from textshoal.methods.validation import check_integer
from textshoal.model.keywords import name_clusters
from textshoal.model.parts import label_key
from textshoal.model.themes import Themes


def cluster_id(themes: Themes, cluster: int | str) -> int:
    """The id of a cluster that is given by its id or its name."""
    if isinstance(cluster, Integral) and int(cluster) in themes.names:
        return int(cluster)
    named = [number for number, name in themes.names.items() if name == cluster]
    if len(named) != 1:
        raise TextshoalError(f"The model has no single cluster {cluster!r}; give an id from clusters.csv.")
    return named[0]


def rename(themes: Themes, names: Mapping[int | str, str]) -> Themes:
    changes = {cluster_id(themes, cluster): name for cluster, name in names.items()}
    if not all(isinstance(name, str) and name.strip() for name in changes.values()):
        raise TextshoalError("A cluster's name must be text, and cannot be blank.")
    group_names = list(themes.group_names)
    for cluster in themes.clusters:
        if cluster.cluster in changes and [other.group for other in themes.clusters].count(cluster.group) == 1:
            group_names[cluster.group] = changes[cluster.cluster]
    renamed, findings = themes.names | changes, dict(themes.findings)
    uses = Counter(map(label_key, renamed.values()))
    if alike := [name for name in changes.values() if uses[label_key(name)] > 1]:
        warn(f"Several clusters are now named {alike[0][:80]!r}, and are still counted apart; merge them to join them.")
    if "promoted_words" in findings:
        new_names = {themes.names[cluster]: name for cluster, name in changes.items()}
        findings["promoted_words"] = {
            new_names.get(name, name): own for name, own in findings["promoted_words"].items()
        }
    return replace(themes, names=renamed, group_names=group_names, findings=findings)


def merge(themes: Themes, clusters: Iterable[int | str]) -> Themes:
    """The first cluster takes in the others, and keeps its id and name."""
    ids = list(dict.fromkeys(cluster_id(themes, cluster) for cluster in clusters))
    if len(ids) < 2:
        raise TextshoalError("Merging needs two or more different clusters.")
    names = {cluster: name for cluster, name in themes.names.items() if cluster not in ids[1:]}
    return replace(themes, owner=np.where(np.isin(themes.owner, ids), ids[0], themes.owner), names=names)


def split(themes: Themes, cluster: int | str, n_parts: int) -> Themes:
    """The largest part keeps the id and the name; the others get new ones."""
    leaves = np.flatnonzero(themes.owner == cluster_id(themes, cluster))
    most = np.count_nonzero(themes.tally.sizes[leaves])
    if check_integer("The number of parts", n_parts, 2) > most:
        raise TextshoalError(f"Cluster {cluster!r} divides into at most {most}; to go finer, cluster its rows afresh.")
    parts = compact(themes.owner)
    parts[leaves] = parts.max() + 1 + cut_tree(_tree(themes, leaves), n_parts)
    return _regrouped(themes, compact(parts))


def cut(themes: Themes, n_clusters: int) -> Themes:
    """Fewer clusters are unions of the present ones, and more are parts of them."""
    most = np.count_nonzero(themes.tally.sizes)
    if check_integer("The number of clusters", n_clusters) > most:
        raise TextshoalError(
            f"This model can be cut into at most {most} clusters; fit again with a larger `n_clusters`."
        )
    return _regrouped(themes, cut_tree(_tree(themes, np.arange(len(themes.owner))), n_clusters))


def _tree(themes: Themes, leaves: Array) -> Array:
    """The merges of these leaves, in which each cluster is whole before it joins another."""
    sums, sizes = themes.scorer.leaves, themes.tally.sizes[leaves]
    with serial_blas():
        gram = profile_gram(themes.scorer.sums(sums)[leaves], sums.vectors[leaves], np.maximum(sizes, 1e-9))
    return build_tree(gram, sizes, EVEN_POWER, families=themes.owner[leaves])


def _regrouped(themes: Themes, parts: Array) -> Themes:
    """Give ids to new sets of leaves. An old id and its name go to the set that holds most of that cluster."""
    overlap = np.zeros((parts.max() + 1, len(themes.ids)))
    np.add.at(overlap, (parts, compact(themes.owner)), themes.tally.sizes + 1e-9)
    ids = np.full(len(overlap), -1)
    for old in np.argsort(themes.sizes, kind="stable"):  # where clusters unite, the largest comes last and wins
        ids[overlap[:, old].argmax()] = themes.ids[old]
    new = [part for part in np.argsort(-overlap.sum(axis=1), kind="stable") if ids[part] < 0]
    ids[new] = themes.next_id + np.arange(len(new))
    kept = {cluster: name for cluster, name in themes.names.items() if cluster in ids}
    return with_new_names(replace(themes, owner=ids[parts], names=kept, next_id=themes.next_id + len(new)))


def with_new_names(themes: Themes) -> Themes:
    """Name the clusters that have no name yet."""
    unnamed = {
        cluster: own
        for cluster, own in zip(themes.ids.tolist(), themes.keywords, strict=True)
        if cluster not in themes.names
    }
    names = name_clusters(list(unnamed.values()), themes.names.values())
    return replace(themes, names=themes.names | dict(zip(unnamed, names, strict=True)))
