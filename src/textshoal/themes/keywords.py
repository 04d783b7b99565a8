"""Finding the texts that hold a person's keywords."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.runtime.arrays import Array, row_of_entries
from textshoal.text.analyser import CONTENT, Analyser
from textshoal.text.keyword_matching import find_phrases
from textshoal.text.tokens import Text
from textshoal.text.vocabulary import Vocabulary
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.codings import pair_keys

Rule = tuple[str, int]  # a keyword and its theme


@dataclass(frozen=True)
class Hits:
    """A hit is a clause that holds a keyword of a theme. Hits are in the order of the rules."""

    clause: Array
    theme: Array
    is_outside: Array  # the keyword is in the part of the text that was set aside, and the clause is the text's first

    def within(self, clauses: slice) -> "Hits":
        inside = (clauses.start <= self.clause) & (self.clause < clauses.stop)
        return Hits(self.clause[inside] - clauses.start, self.theme[inside], self.is_outside[inside])


def rules_of(codeframe: Codeframe) -> tuple[Rule, ...]:
    """List the keywords with their themes. The longest come first, since they are the most particular."""
    rules = [(keyword, theme.id) for theme in codeframe.themes for keyword in theme.keywords]
    return tuple(sorted(rules, key=lambda rule: (-len(rule[0]), rule)))


def find_hits(batch: Batch, rules: Sequence[Rule], analyser: Analyser) -> Hits:
    """Find the keywords anywhere in the texts, even in what was taken for boilerplate."""
    owners = row_of_entries(batch.starts)
    clauses, themes = _find(batch.units, owners, rules, analyser)
    messages = batch.messages if rules else None
    cut = [row for row, message in enumerate(messages or ()) if message != batch.texts[row]]
    places, more_themes = _find([batch.texts[row] for row in cut], np.arange(len(cut)), rules, analyser)
    rows = np.array(cut, np.int64)[places]
    is_new = ~np.isin(pair_keys(rows, more_themes), pair_keys(owners[clauses], themes))
    return Hits(
        np.append(clauses, batch.starts[rows[is_new]]),
        np.append(themes, more_themes[is_new]),
        np.arange(len(clauses) + is_new.sum()) >= len(clauses),
    )


def likely_hits(texts: Encoded, rules: Sequence[Rule], themes: Array, vocabulary: Vocabulary) -> Array:
    """Say, as (texts, themes), which texts hold all the words of a keyword. This needs only their word counts."""
    table = np.zeros((len(texts), len(themes)), bool)
    if not rules:
        return table
    features, n_unknown = vocabulary.count(vocabulary.analyser.tokenise([keyword for keyword, _ in rules]))
    for number, (_, theme) in enumerate(rules):
        words = features.indices[features.indptr[number] : features.indptr[number + 1]]
        words = words[vocabulary.kinds[words] == CONTENT]
        if len(words) and not n_unknown[number]:
            holds_all = np.diff(texts.features[:, words].indptr) == len(words)
            table[:, themes == theme] |= holds_all[:, None]
    return table


def _find(texts: Sequence[Text], owners: Array, rules: Sequence[Rule], analyser: Analyser) -> tuple[Array, Array]:
    if not (rules and texts):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    found = list(find_phrases(texts, owners, [keyword for keyword, _ in rules], analyser))
    themes = np.repeat([theme for _, theme in rules], [len(places) for places in found])
    return np.concatenate(found).astype(np.int64), themes
