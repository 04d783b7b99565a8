"""Splitting a theme, and cutting the tree of themes at another number. Neither needs the rows."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.methods.checks import check_integer
from textshoal.discovery.methods.tree import EVEN_POWER, build_tree, cut_tree, profile_gram
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.runtime.threads import serial_blas
from textshoal.themes import edits
from textshoal.themes.codeframe import Theme
from textshoal.themes.decisions import Decisions
from textshoal.themes.labels import Label, with_moved_themes

UNNAMED = ""  # the name of a new part, until its words give it one


@dataclass(frozen=True)
class Leaves:
    """Leaves are the smallest parts of the themes, and each is a theme and a subcluster.

    A theme that has no subclusters of its own is divided by those that its labelled texts are nearest to.
    """

    themes: Array
    subclusters: Array
    sizes: Array
    nearest: Mapping[tuple[int, int], int]  # the subcluster of a labelled text or a seed, by its key and its theme

    @classmethod
    def of(cls, decisions: Decisions, sizes: Array, nearest: Mapping[tuple[int, int], int]) -> "Leaves":
        """Find the leaves, from the number of rows in each subcluster."""
        labelled = Counter(
            (theme, nearest[label.key, theme])
            for label in decisions.labels
            for theme in label.themes
            if (label.key, theme) in nearest
        )
        leaves: list[tuple[int, int, float]] = []
        for theme in decisions.codeframe.themes:
            own = [(theme.id, subcluster, float(sizes[subcluster])) for subcluster in theme.subclusters]
            if not own:
                own = [
                    (owner, subcluster, count) for (owner, subcluster), count in labelled.items() if owner == theme.id
                ]
            leaves += own or [(theme.id, nearest.get((theme.name_seed or 0, theme.id), 0), 1)]
        themes, subclusters, weights = zip(*sorted(leaves, key=lambda leaf: (leaf[1], leaf[0])), strict=True)
        return cls(np.array(themes), np.array(subclusters), np.array(weights, np.float64), nearest)

    def take(self, wanted: Array) -> "Leaves":
        return Leaves(self.themes[wanted], self.subclusters[wanted], self.sizes[wanted], self.nearest)

    @property
    def most_parts(self) -> int:
        """Count the parts that hold some text. A theme that holds none is still one part."""
        return int(np.count_nonzero(self.sizes)) + len(np.setdiff1d(self.themes, self.themes[self.sizes > 0]))


def split(decisions: Decisions, theme: int | str, n_parts: int, leaves: Leaves, classifier: Classifier) -> Decisions:
    """Split a theme. Its largest part keeps the id and the name, and the others are still to be named."""
    own = leaves.take(leaves.themes == decisions.codeframe.find(theme).id)
    if check_integer("The number of parts", n_parts, 2) > own.most_parts:
        raise TextshoalError(
            f"Cluster {theme!r} divides into at most {own.most_parts}; to go finer, cluster its rows afresh."
        )
    return _divided(decisions, own, cut_tree(_tree(own, classifier), n_parts))


def cut(decisions: Decisions, n_themes: int, leaves: Leaves, classifier: Classifier) -> Decisions:
    """Change the number of themes. Fewer are unions of the present ones, and more are parts of them."""
    if check_integer("The number of clusters", n_themes) > leaves.most_parts:
        raise TextshoalError(
            f"This model can be cut into at most {leaves.most_parts} clusters; fit again with a larger `n_clusters`."
        )
    n_before = len(decisions.codeframe.themes)
    # A theme of texts with no subject joins no other if there is room. It can be divided only if it has clusters.
    general = [theme.id for theme in decisions.codeframe.themes if theme.is_general]
    if n_themes >= n_before:
        general = [theme for theme in general if not decisions.codeframe[theme].subclusters]
    n_parts = n_themes
    if n_themes > len(general) and len(general) < n_before:
        leaves = leaves.take(~np.isin(leaves.themes, general))
        n_parts -= len(general)
    parts = cut_tree(_tree(leaves, classifier), n_parts)
    if n_themes >= n_before:
        return _divided(decisions, leaves, parts)
    sizes = np.bincount(leaves.themes, leaves.sizes)
    for part in range(n_parts):
        themes = np.unique(leaves.themes[parts == part])
        if len(themes) > 1:
            decisions = edits.merge(decisions, themes[np.argsort(-sizes[themes], kind="stable")].tolist())
    return decisions


def _tree(leaves: Leaves, classifier: Classifier) -> Array:
    """Build the tree of merges, in which every theme is whole before any two join."""
    sums = classifier.sums.take(leaves.subclusters)
    with serial_blas():
        gram = profile_gram(classifier.weighted(sums), sums.vectors, np.maximum(leaves.sizes, 1e-9))
    return build_tree(gram, leaves.sizes, EVEN_POWER, families=leaves.themes)


def _divided(decisions: Decisions, leaves: Leaves, parts: Array) -> Decisions:
    """Make a theme of each part, none of which holds leaves of two themes. New ids go to the largest first."""
    codeframe = decisions.codeframe
    themes: list[Theme] = []
    families: dict[int, list[int]] = {}
    theme_of_leaf: dict[tuple[int, int], int] = {}
    next_id = codeframe.next_id
    for part in np.argsort(-np.bincount(parts, leaves.sizes), kind="stable").tolist():
        parent = codeframe[int(leaves.themes[parts == part][0])]
        subclusters = tuple(leaves.subclusters[parts == part].tolist())
        own = subclusters if parent.subclusters else ()
        if parent.id in families:
            theme = Theme(next_id, UNNAMED, parent.group, own, is_suggested=parent.is_suggested, parent=parent.id)
            theme = structs.replace(theme, awaits_review=parent.awaits_review)
            next_id += 1
        elif own == parent.subclusters:
            theme = parent
        else:
            theme = structs.replace(parent, subclusters=own, llm_description="")
        themes.append(theme)
        families.setdefault(parent.id, []).append(theme.id)
        theme_of_leaf |= {(parent.id, subcluster): theme.id for subcluster in subclusters}

    def divided_label(label: Label) -> Label:
        def family(ids: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(sorted(part for theme in ids for part in families.get(theme, [theme])))

        moves = {one: theme_of_leaf.get((one, leaves.nearest.get((label.key, one), -1)), one) for one in label.themes}
        undivided = [family(own) for own in label.undivided]
        undivided += [family((theme,)) for theme in label.themes if theme not in label.unsure]
        return structs.replace(
            with_moved_themes(label, moves),
            unasked=family(label.unasked),
            undivided=tuple(own for own in undivided if len(own) > 1),
        )

    labels = tuple(map(divided_label, decisions.labels))
    return replace(decisions, codeframe=codeframe.with_themes(themes), labels=labels)
