"""The decisions as tables that a regression can learn from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.themes.codeframe import NO_THEME_ID
from textshoal.themes.deciding import Coder
from textshoal.themes.decisions import Decisions
from textshoal.themes.kept_texts import KeptTexts
from textshoal.themes.votes import columns_of

MOST_TEXTS = 6000  # distinct texts to learn from; the time grows with the cube
ENOUGH_FOR_A_THEME = 50  # where texts must be left out, every theme keeps so many


@dataclass(frozen=True)
class Lessons:
    """Lessons have a row for each distinct text that teaches, and a column for each theme and for having none."""

    themes: Array
    texts: KeptTexts
    targets: Array  # the share of the text's labels that give it the theme
    clause_votes: Array  # (clauses, themes)
    is_seed: Array  # a seed says that it has its theme, but not that it lacks the others
    is_sampled: Array  # the text is in the latest random sample
    has_led: Array  # (texts, themes): the text led the fit towards a cluster of the theme, and has no more to teach it

    @property
    def votes(self) -> Array:
        return self.texts.best_clause(self.clause_votes)


def lessons_of(decisions: Decisions, kept: KeptTexts, guides: Mapping[int, int], coder: Coder) -> Lessons:
    """Gather the taught labels and the seeds. `guides` gives the cluster that each text which led the fit was put in.

    The columns are in an order that does not depend on the themes' ids, since a sum's rounding depends on its order.
    """
    codings: dict[int, list[tuple[int, ...]]] = {}
    for label in decisions.teaching:
        codings.setdefault(label.key, []).append(label.themes or (NO_THEME_ID,))
    seeds: dict[int, tuple[int, ...]] = {}
    for theme in decisions.codeframe.themes:
        seeds |= {seed: (*seeds.get(seed, ()), theme.id) for seed in theme.seeds if seed not in codings}
    codings |= {seed: [themes] for seed, themes in seeds.items()}
    texts = kept.only(_within_the_limit({key: codings[key] for key in kept.keys.tolist() if key in codings}, guides))
    keys = texts.keys.tolist()

    themes = np.append(decisions.codeframe.ids, NO_THEME_ID)
    targets = np.zeros((len(texts), len(themes)), np.float32)
    for at, key in enumerate(keys):
        targets[at] = as_table(codings[key], themes).mean(axis=0)
    clause_votes = coder.block(texts.clauses, texts.starts).vote_table(themes)
    order = sorted(range(len(themes)), key=lambda at: (targets[:, at].tobytes(), clause_votes[:, at].tobytes()))

    has_cluster = np.zeros((coder.classifier.n_clusters + 1, len(themes)), bool)
    has_cluster[coder.classifier.cluster_of, columns_of(coder.theme_of, themes)] = True
    sampled = {label.key for label in [*decisions.sample, *decisions.model_sample]}
    return Lessons(
        themes=themes[order],
        texts=texts,
        targets=targets[:, order],
        clause_votes=clause_votes[:, order],
        is_seed=np.array([key in seeds for key in keys], bool),
        is_sampled=np.array([key in sampled for key in keys], bool),
        has_led=has_cluster[np.array([guides.get(key, -1) for key in keys], np.int64)][:, order],
    )


def as_table(codings: Sequence[Sequence[int]], themes: Array) -> Array:
    """Turn each row's themes into a table of (rows, themes). Other themes are left out."""
    rows = np.repeat(np.arange(len(codings)), [len(own) for own in codings])
    columns = columns_of(np.array([theme for own in codings for theme in own], np.int64), themes)
    table = np.zeros((len(codings), len(themes)), bool)
    table[rows[columns >= 0], columns[columns >= 0]] = True
    return table


def micro_f1(truth: Array, found: Array) -> float:
    """Return the micro F1 between two tables of (rows, themes)."""
    return float(2 * (truth & found).sum() / max(truth.sum() + found.sum(), 1))


def _within_the_limit(codings: Mapping[int, list[tuple[int, ...]]], guides: Mapping[int, int]) -> list[int]:
    """Choose the keys to learn from: those that have not led the fit first, and among them every theme's first few."""
    n_seen = Counter[int]()
    ranks = {}
    for key, own in codings.items():
        is_spare = all(n_seen[theme] >= ENOUGH_FOR_A_THEME for theme in own[0])
        n_seen.update(own[0])
        ranks[key] = (key in guides, is_spare, key)
    return sorted(ranks, key=ranks.__getitem__)[:MOST_TEXTS]
