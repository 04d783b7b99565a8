"""Renaming, merging, dropping, splitting and cutting. Each only changes which theme a subcluster is in, or a name."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral

import numpy as np

from textshoal.discovery.encoding import label_key
from textshoal.discovery.methods.checks import check_integer
from textshoal.discovery.methods.tree import EVEN_POWER, build_tree, cut_tree, profile_gram
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, compact
from textshoal.runtime.progress import warn
from textshoal.runtime.threads import serial_blas
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.definitions import Definition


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
    return frame.keeping_keywords(names=renamed, group_names=group_names, suggested=frame.suggested - changes.keys())


def merge(frame: Codeframe, clusters: Iterable[int | str]) -> Codeframe:
    """The first cluster takes in the others, and keeps its id and name."""
    ids = list(dict.fromkeys(cluster_id(frame, cluster) for cluster in clusters))
    if len(ids) < 2:
        raise TextshoalError("Merging needs two or more different clusters.")
    return _changed(frame, np.where(np.isin(frame.theme_of, ids), ids[0], frame.theme_of), dict.fromkeys(ids, ids[0]))


def drop(frame: Codeframe, clusters: Iterable[int | str]) -> Codeframe:
    """Its texts get no theme in its place, so that no other count changes."""
    ids = [cluster_id(frame, cluster) for cluster in clusters]
    if set(ids) == set(frame.names):
        raise TextshoalError("That would drop every cluster; keep at least one.")
    return _changed(frame, np.where(np.isin(frame.theme_of, ids), -1, frame.theme_of), dict.fromkeys(ids, -1))


def split(frame: Codeframe, cluster: int | str, n_parts: int) -> Codeframe:
    """The largest part keeps the id and the name; the others get new ones."""
    own = np.flatnonzero(frame.theme_of == cluster_id(frame, cluster))
    most = np.count_nonzero(frame.part_sizes[own])
    if check_integer("The number of parts", n_parts, 2) > most:
        raise TextshoalError(f"Cluster {cluster!r} divides into at most {most}; to go finer, cluster its rows afresh.")
    parts = frame.place_of.copy()
    parts[own] = parts.max() + 1 + cut_tree(_tree(frame, own), n_parts)
    return _regrouped(frame, compact(parts[frame.theme_of >= 0]))


def cut(frame: Codeframe, n_clusters: int) -> Codeframe:
    """Fewer clusters are unions of the present ones, and more are parts of them."""
    own = np.flatnonzero(frame.theme_of >= 0)
    most = np.count_nonzero(frame.part_sizes[own])
    if check_integer("The number of clusters", n_clusters) > most:
        raise TextshoalError(
            f"This model can be cut into at most {most} clusters; fit again with a larger `n_clusters`."
        )
    return _regrouped(frame, cut_tree(_tree(frame, own), n_clusters))


def moves_texts(old: Codeframe, new: Codeframe) -> bool:
    """Whether an edit bears on a keyword's rule, or on which themes only take the texts that have no other."""
    moved = old.theme_of != new.theme_of
    rules = [{theme: own.keywords for theme, own in one.definitions.items() if own.keywords} for one in (old, new)]
    if rules[0] != rules[1] or rules[0].keys() & {*old.theme_of[moved].tolist(), *new.theme_of[moved].tolist()}:
        return True
    return old.multi and bool(old.suggested) and (old.suggested != new.suggested or bool(moved.any()))


def _tree(frame: Codeframe, own: Array) -> Array:
    """The merges of these subclusters, in which each cluster is whole before it joins another."""
    sums, sizes = frame.classifier.sums, frame.part_sizes[own]
    with serial_blas():
        gram = profile_gram(frame.classifier.weighted(sums)[own], sums.vectors[own], np.maximum(sizes, 1e-9))
    return build_tree(gram, sizes, EVEN_POWER, families=frame.theme_of[own])


def _regrouped(frame: Codeframe, parts: Array) -> Codeframe:
    """Give ids to new sets of subclusters. An old id and its name go to the set that holds most of that cluster."""
    overlap, own = np.zeros((parts.max() + 1, len(frame.ids))), frame.theme_of >= 0
    np.add.at(overlap, (parts, frame.place_of[own]), frame.part_sizes[own] + 1e-9)
    ids = np.full(len(overlap), -1)
    for old in np.argsort(frame.sizes, kind="stable"):  # where clusters unite, the largest comes last and wins
        ids[overlap[:, old].argmax()] = frame.ids[old]
    new = [part for part in np.argsort(-overlap.sum(axis=1), kind="stable") if ids[part] < 0]
    ids[new] = frame.next_id + np.arange(len(new))
    theme_of = frame.theme_of.copy()
    theme_of[own] = ids[parts]
    heirs = dict(zip(frame.ids.tolist(), ids[overlap.argmax(axis=0)].tolist(), strict=True))
    only_suggested = ~overlap[:, ~np.isin(frame.ids, [*frame.suggested])].any(axis=1)
    frame = replace(frame, next_id=frame.next_id + len(new), suggested=frozenset(ids[only_suggested].tolist()))
    return _changed(frame, theme_of, heirs).name_the_rest()


def _changed(frame: Codeframe, theme_of: Array, heirs: Mapping[int, int]) -> Codeframe:
    """A theme's keywords and examples pass to its heir, or -1. An estimate holds only for the same theme."""
    alive = set(theme_of.tolist())
    definitions = {theme: one for theme, one in frame.definitions.items() if theme in alive}
    for theme, one in frame.definitions.items():
        if theme not in alive and (heir := heirs[theme]) >= 0:
            own = definitions.get(heir, Definition(frame.names[heir]))
            definitions[heir] = replace(own, keywords=own.keywords + one.keywords, examples=own.examples + one.examples)
    moved = theme_of != frame.theme_of
    touched = {*theme_of[moved].tolist(), *frame.theme_of[moved].tolist()}
    return replace(
        frame,
        theme_of=theme_of,
        names={theme: name for theme, name in frame.names.items() if theme in alive},
        definitions=definitions,
        descriptions={theme: text for theme, text in frame.descriptions.items() if theme not in touched},
        suggested=(frame.suggested & alive) - definitions.keys(),
        estimates={theme: one for theme, one in frame.estimates.items() if theme not in touched},
    )
