"""How well a language model's labels agree with a person's sample, and what they add to it."""

from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from textshoal.runtime.arrays import Array
from textshoal.themes.codings import Codings
from textshoal.themes.deciding import Coder, decide_block
from textshoal.themes.decisions import Decisions
from textshoal.themes.kept_texts import KeptTexts
from textshoal.themes.keywords import Hits, likely_hits
from textshoal.themes.lessons import as_table, micro_f1
from textshoal.themes.shares import Readings

ENOUGH_TO_GRADE = 30  # rows of the sample that the model read too
MOSTLY_READ = 0.8  # of the sample's rows, for the model's labels to narrow its intervals


class Grade(Struct, frozen=True):
    """A grade gives the micro F1 against a person's sample: of a language model, and of our learner without it."""

    n_rows: int
    model: float
    learner: float

    @property
    def is_worse(self) -> bool:
        return self.model < self.learner


def grade(decisions: Decisions, kept: KeptTexts, coder: Coder) -> Grade:
    """Grade the language model, and a `coder` that has not learnt from it, on the sampled rows that it read."""
    read = decisions.llm_label_by_key
    sample = [label for label in decisions.sample if label.key in read]
    unsure = {theme for label in sample for theme in label.unsure | read[label.key].unsure}
    ids = np.setdiff1d(decisions.codeframe.ids, list(unsure))
    codings = held_out_codings(kept.take(kept.places([label.key for label in sample])), coder)
    found = as_table(codings.themes_of(list(range(len(sample)))), ids)
    truth = as_table([label.themes for label in sample], ids)
    by_model = as_table([read[label.key].themes for label in sample], ids)
    return Grade(len(sample), round(micro_f1(truth, by_model), 3), round(micro_f1(truth, found), 3))


def held_out_codings(texts: KeptTexts, coder: Coder) -> Codings:
    """Code some kept texts as the model would if it had not learnt from each, and had no label on it."""
    ruled = np.unique(np.array([theme for _, theme in coder.rules], np.int64))
    clauses, columns = np.nonzero(likely_hits(texts.clauses, coder.rules, ruled, coder.classifier.vocabulary))
    hits = Hits(clauses, ruled[columns], np.zeros(len(clauses), bool))
    return decide_block(coder.block(texts.clauses, texts.starts), hits, coder, texts.keys)


def can_be_graded(decisions: Decisions, kept: KeptTexts) -> bool:
    keys = [label.key for label in decisions.sample if label.key in decisions.llm_label_by_key]
    return len(keys) >= ENOUGH_TO_GRADE and bool((kept.places(keys) >= 0).all())


@dataclass(frozen=True)
class ReadRows:
    """These are the random rows that a language model read, beyond those of the person's sample."""

    keys: list[int]
    rows: list[int]
    weights: Array
    decisions: Decisions

    @classmethod
    def of(cls, decisions: Decisions) -> "ReadRows | None":
        """Return them if they are of the sample's own rows, and the model read most of that sample too."""
        if not (decisions.sample and decisions.model_sample) or decisions.llm_source != decisions.sample_source:
            return None
        if np.mean([label.key in decisions.llm_label_by_key for label in decisions.sample]) < MOSTLY_READ:
            return None
        sampled = {label.row for label in decisions.sample}
        labels = sorted((one for one in decisions.model_sample if one.row not in sampled), key=lambda one: one.row)
        weights = np.array([label.weight for label in labels])
        return cls([label.key for label in labels], [label.row for label in labels], weights, decisions)

    def readings(self, sample_keys: list[int], sample_scores: Array, scores: Array, themes: Array) -> Readings:
        """Put the model's labels beside our held-out scores for the sample and for these rows."""
        return Readings(
            self._table(sample_keys, sample_scores, themes),
            self._table(self.keys, scores, themes),
            scores,
            self.weights,
        )

    def _table(self, keys: list[int], scores: Array, themes: Array) -> Array:
        """Return the model's labels. Our score stands in for a text that it missed, or a theme that it lacked."""
        labels = [self.decisions.llm_label_by_key.get(key) for key in keys]
        given = as_table([label.themes if label else () for label in labels], themes)
        is_unread = as_table([sorted(label.unsure) if label else themes.tolist() for label in labels], themes)
        return np.where(is_unread, scores, given)
