"""The features that texts are counted in: words, function words, word pairs and, for small corpora, word pieces."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from textshoal.runtime.arrays import Array, Matrix, count_pairs, offsets, with_data
from textshoal.runtime.shelf import Shared
from textshoal.text.analyser import CONTENT, FUNCTION, IGNORED, PAIR, PIECE, Analyser
from textshoal.text.general import GeneralWords
from textshoal.text.remembered import ByForm
from textshoal.text.runs import count_features, find_pairs
from textshoal.text.stop_words import VAGUE_WORDS
from textshoal.text.tokens import Tokens
from textshoal.text.words import pieces, without_accents

UNKNOWN = -2


@dataclass(frozen=True, eq=False)
class Vocabulary(Shared):
    """An entry for each feature. New features are only ever added at the end."""

    analyser: Analyser
    terms: list[str]  # empty for a pair
    shown: list[str]  # the commonest way that it is written
    kinds: Array
    halves: Array  # (features, 2): a pair's words; -1 for the other kinds
    boilerplate: Array  # (pairs, 2): words that are skipped where they stand side by side

    def __len__(self) -> int:
        return len(self.terms)

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached tables."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def with_blocks(self, blocks: list[int] | None) -> "Vocabulary":
        if blocks == self.analyser.blocks:
            return self
        return replace(self, analyser=replace(self.analyser, blocks=blocks))

    def with_general(self, general: GeneralWords) -> "Vocabulary":
        return replace(self, analyser=replace(self.analyser, general=general))

    def words(self, tokens: Tokens) -> Tokens:
        """The texts as feature numbers, in order. Other tokens are IGNORED or UNKNOWN."""
        tokens = self.analyser.with_negations(tokens)
        found = self.features_of(tokens.forms)
        ids, indptr = found[tokens.ids], tokens.indptr
        if self.analyser.rules > 1 and not self.analyser.pretokenized and (ids == UNKNOWN).any():
            ids, indptr = self._respelt(tokens, found)
        words = Tokens(self.shown, ids, indptr)
        if len(self.boilerplate):
            at = words.adjacent()
            at = at[np.isin(pair_keys(ids[at], ids[at + 1]), pair_keys(*self.boilerplate.T))]
            ids[at] = ids[at + 1] = IGNORED
        return words

    def features_of(self, forms: list[str]) -> Array:
        """Return each form's feature, or IGNORED or UNKNOWN."""
        return np.array(self._features(forms), np.int32)

    def content_words(self, tokens: Tokens) -> Tokens:
        words = self.words(tokens)
        return words.keep(np.append(self.kinds == CONTENT, [False, False])[words.ids])

    def count(self, tokens: Tokens) -> tuple[Matrix, Array]:
        """The (texts, features) counts, and how many of each text's content words are not in the vocabulary."""
        words = self.words(tokens)
        ids = words.ids
        pairs = np.full(len(ids), -1, np.int32)
        if len(self._pair_table[-1]):
            find_pairs(ids, words.indptr, self._pair_table, pairs)
        room = np.count_nonzero(ids >= 0) + np.count_nonzero(pairs >= 0) + 1
        indptr, indices, data = np.empty(len(words) + 1, np.int32), np.empty(room, np.int32), np.empty(room, np.float32)
        count_features(ids, pairs, words.indptr, (indptr, indices, data))
        features = sparse.csr_array((data[: indptr[-1]], indices[: indptr[-1]], indptr), (len(words), len(self)))
        if self._piece_table.nnz:
            features = features + features @ self._piece_table
            features.sort_indices()
        return features, np.diff(np.searchsorted(np.flatnonzero(ids == UNKNOWN), words.indptr)).astype(np.int32)

    def content(self, features: Matrix) -> Matrix:
        """Keep only the entries of content words that are not idle, in the same columns."""
        is_kept = (self.kinds == CONTENT) & ~self.is_idle
        content = with_data(features, np.where(is_kept[features.indices], features.data, 0)).copy()
        content.eliminate_zeros()
        return content

    def _respelt(self, tokens: Tokens, found: Array) -> tuple[Array, Array]:
        """An unknown word may be a known word or pair without its accents or its space, as in #worldcup."""
        found, second = found.copy(), np.full(len(found), -1, np.int32)
        for form in np.flatnonzero(found == UNKNOWN).tolist():
            if (feature := self._bare_spellings.get(without_accents(tokens.forms[form]))) is not None:
                found[form], second[form] = self.halves[feature] if self.kinds[feature] == PAIR else (feature, -1)
        at = np.flatnonzero((second >= 0)[tokens.ids])
        ids = np.insert(found[tokens.ids], at + 1, second[tokens.ids[at]])
        return ids, tokens.indptr + np.searchsorted(at, tokens.indptr)

    @cached_property
    def _features(self) -> ByForm[int]:
        numbers, analyser = self.word_numbers, self.analyser

        def features(forms: list[str]) -> list[int]:
            return [
                numbers.get(term, UNKNOWN if term[0] == CONTENT else IGNORED) for term in analyser.fresh_terms(forms)
            ]

        return ByForm(features)

    @cached_property
    def _bare_spellings(self) -> dict[str, int]:
        is_content = self.kinds == CONTENT
        features = np.flatnonzero(np.where(self.kinds == PAIR, is_content[self.halves].all(axis=1), is_content))
        return {without_accents(self.shown[feature]).replace(" ", ""): feature for feature in features[::-1].tolist()}

    @cached_property
    def word_numbers(self) -> dict[tuple[int, str], int]:
        entries = enumerate(zip(self.kinds.tolist(), self.terms, strict=True))
        return {entry: number for number, entry in entries if entry[0] in (CONTENT, FUNCTION)}

    @cached_property
    def is_idle(self) -> Array:
        """Say which features are words of tone or filler, or pairs that hold one, in a model that sets those aside.

        A word is judged by its commonest form, so that "Excel" is not taken for "excellent".
        """
        general = self.analyser.general
        idle = general.idle_words if general else frozenset()
        words = (self.kinds == CONTENT) & np.array([word.rpartition(" ")[2] in idle for word in self.shown], bool)
        return np.where(self.kinds == PAIR, words[self.halves].any(axis=1), words)

    @cached_property
    def telling(self) -> Array:
        """Which features can stand for a subject: content words that are not vague, and pairs that hold one."""
        words = (self.kinds == CONTENT) & np.array([word not in VAGUE_WORDS for word in self.shown], bool)
        return np.where(self.kinds == PAIR, words[self.halves].any(axis=1), words) & ~self.is_idle

    @cached_property
    def _pair_table(self) -> tuple[Array, Array, Array]:
        pairs = np.flatnonzero((self.kinds == PAIR) & (self.halves >= 0).all(axis=1))
        pairs = pairs[np.argsort(pair_keys(*self.halves[pairs].T))]
        first, second = self.halves[pairs].T
        return offsets(np.bincount(first, minlength=len(self))), second.astype(np.int32), pairs.astype(np.int32)

    @cached_property
    def _piece_table(self) -> Matrix:
        numbers = {self.terms[piece]: piece for piece in np.flatnonzero(self.kinds == PIECE).tolist()}
        words = np.flatnonzero((self.kinds == CONTENT) & ~self.is_idle).tolist() if numbers else []
        links = [(word, numbers[piece]) for word in words for piece in pieces(self.terms[word]) if piece in numbers]
        word_of, piece_of = np.array(links, np.int32).reshape(-1, 2).T
        return count_pairs(word_of, piece_of, (len(self), len(self)))


def pair_keys(first: Array, second: Array) -> Array:
    """One number for each pair of feature numbers."""
    return (first.astype(np.int64) << 32) + second
