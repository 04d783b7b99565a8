"""What a guided fit does with the user's labels, and what it tells them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from textshoal.common.arrays import Array
from textshoal.errors import TextshoalError
from textshoal.model.keywords import keywords_of
from textshoal.model.parts import label_key
from textshoal.model.scorer import Leaves
from textshoal.model.settings import MOST_CLUSTERS
from textshoal.model.themes import Themes
from textshoal.model.verdicts import Example
from textshoal.text.vocabulary import Vocabulary

SUGGESTIONS = 30


def label_names(labels: Counter[str], n_clusters: int | None) -> list[str]:
    """The distinct names, each as it was typed most often."""
    spellings: dict[str, str] = {}
    for label in sorted(labels, key=lambda label: (-labels[label], label)):
        spellings.setdefault(label_key(label), label)
    names = [spellings[key] for key in sorted(spellings)]
    if not names:
        raise TextshoalError("No row has a label; fill in a few for each theme, or leave the labels out.")
    if len(names) > (n_clusters or MOST_CLUSTERS):
        raise TextshoalError(
            f"The labels hold {len(names)} names, more than the {n_clusters or MOST_CLUSTERS} clusters allowed; "
            "raise `n_clusters` or use fewer names."
        )
    if len(names) == 1 and n_clusters is None:
        raise TextshoalError(
            f"Every label is {names[0]!r}; use a second name too, or give `n_clusters` to find other themes beside it."
        )
    return names


def promoted_words(
    bases: Leaves, vocabulary: Vocabulary, emphasis: Array, names: Sequence[str]
) -> dict[str, list[str]]:
    """For each name, the words of its cluster whose weight the labels raised most."""
    raised = np.maximum(np.log(emphasis), 0)
    keywords = keywords_of(bases, vocabulary, boost=raised**2)
    return {name: [word.text for word in own if word.score > 1e-6] for name, own in zip(names, keywords, strict=False)}


def rows_to_label(themes: Themes) -> list[Example]:
    """Doubtful rows that stand for many others: each leaf's most doubtful row, by its doubt times the leaf's size."""
    doubtful = [example for example in themes.tally.examples if not example.typical and example.confidence < 1]
    return sorted(doubtful, key=lambda one: -(1 - one.confidence) * themes.tally.sizes[one.leaf])[:SUGGESTIONS]
