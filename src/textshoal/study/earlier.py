"""The rows that a study counted before those in hand, such as all the rows of a model that was read from its file."""

from dataclasses import dataclass, replace

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.runtime.workers import Workers
from textshoal.study import examples
from textshoal.study.counts import Counts, Heirs
from textshoal.study.examples import Example
from textshoal.study.model import Model
from textshoal.study.rows import Rows
from textshoal.text.non_answers import NON_ANSWER

MOST_HELD_ROWS = 200_000  # a program may call `partial_fit` on a stream that would not fit in memory


@dataclass(frozen=True)
class Earlier:
    counts: Counts
    examples: list[Example]
    state: str  # of the decisions that these counts are true for
    rows: tuple[Rows, ...] | None  # the rows themselves, if all are still in memory

    @classmethod
    def none(cls, model: Model) -> "Earlier":
        return cls(Counts.empty(model.classifier), [], model.decisions.state, ())

    def rows_with(self, rows: Rows) -> tuple[Rows, ...] | None:
        """Return the held rows and then these, without what they remember; or None if they cannot all be held."""
        is_in_memory = type(rows.workers) is Workers
        if self.rows is None or not is_in_memory or self.counts.n_rows + len(rows) > MOST_HELD_ROWS:
            return None
        return (*self.rows, Rows(rows.workers, rows.batches))

    def after_edit(self, old: Model, new: Model, counts_stay_true: bool) -> "Earlier":
        """Move the counts to the themes that took over. They stay true only if the edit did nothing else."""
        if not self.counts.n_rows:
            return Earlier.none(new)
        earlier = self
        if self.state == old.decisions.state and counts_stay_true:
            earlier = replace(earlier, state=new.decisions.state)
        heirs = _heirs(old, new)
        return replace(
            earlier, counts=self.counts.after_edit(heirs), examples=examples.after_edit(self.examples, heirs)
        )


def counts_survive(old: Model, new: Model, has_a_least_confidence: bool) -> bool:
    """Say whether the new model's counts follow from the old one's, as they do when plain clusters are regrouped."""
    if old.classifier.n_clusters != new.classifier.n_clusters or old.earlier_steps is not new.earlier_steps:
        return False
    if old.decisions.state == new.decisions.state:
        return True
    if has_a_least_confidence:  # a text is surer of a larger theme
        return False
    before, after = old.coder(), new.coder()
    moved = before.theme_of != after.theme_of
    touched = np.append(before.theme_of[moved], after.theme_of[moved])
    has_the_same_rules = before.rules == after.rules and not any(theme in touched for _, theme in before.rules)
    has_the_same_rules = has_the_same_rules and not any(theme in touched for theme in before.takers if theme >= 0)
    heirs = tuple(new.codeframe.heirs.get(theme, -1) for theme in before.takers)
    has_the_same_base = (before.taker_of[NON_ANSWER] < 0) == (after.taker_of[NON_ANSWER] < 0)
    has_the_same_rules = has_the_same_rules and heirs == after.takers and has_the_same_base
    has_the_same_labels = [one.key for one in old.decisions.labels] == [one.key for one in new.decisions.labels]
    is_plain = old.learnt is None and new.learnt is None and (before.theme_of[moved] >= 0).all()
    return bool(is_plain and has_the_same_rules and has_the_same_labels and _labels_follow(old, new))


def _labels_follow(old: Model, new: Model) -> bool:
    """Say whether every label has only moved with its themes, to where they were merged or split."""
    heir_of = new.codeframe.heirs
    for before, after in zip(old.decisions.labels, new.decisions.labels, strict=True):
        parents = {theme if theme in old.codeframe else new.codeframe[theme].parent for theme in after.themes}
        if parents != {heir_of[theme] for theme in before.themes if theme in heir_of}:
            return False
    return True


def _heirs(old: Model, new: Model) -> Heirs:
    heir_of = new.codeframe.heirs
    before = np.append(old.codeframe.theme_of(len(new.classifier.sums)), -1)
    after = np.append(new.codeframe.theme_of(len(new.classifier.sums)), -1)

    def heirs(themes: Array, subclusters: Array) -> Array:
        by_theme = np.array([heir_of.get(theme, -1) for theme in themes.tolist()], np.int64)
        return np.where((before[subclusters] == themes) & (themes >= 0), after[subclusters], by_theme)

    return heirs
