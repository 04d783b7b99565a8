"""A project's rows with their themes, in memory. It never changes: each step makes a new one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from textshoal.discovery.encoding import Batch, Encoded, encode_batch
from textshoal.discovery.messages import as_units
from textshoal.discovery.settings import Settings
from textshoal.findings.findings import Findings
from textshoal.findings.observations import Columns
from textshoal.findings.segments import number_segments
from textshoal.runtime.arrays import Array, spans
from textshoal.runtime.progress import holding_messages
from textshoal.runtime.workers import Workers
from textshoal.study.analysing import analyse_corpus, columns_of
from textshoal.study.corpus import Corpus
from textshoal.study.model import Model
from textshoal.study.pipeline import Coded
from textshoal.study.project_state import Edits
from textshoal.tables.cells import Chunk
from textshoal.text.search import TextIndex
from textshoal.text.tokens import as_string
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.codings import Coder, Codings, code
from textshoal.themes.corrections import Corrections, keys_of
from textshoal.themes.pairs import Pairs
from textshoal.themes.summary import summarise
from textshoal.themes.tally import Tally


class Texts:
    """All the rows as one batch, with what is slow to find and serves many steps."""

    def __init__(self, corpus: Corpus) -> None:
        self.chunk = Chunk.joined(corpus.chunks)
        weights = None if corpus.layout.weight is None else np.concatenate([one.weights for one in corpus.batches])
        self.corpus = replace(corpus, chunks=[self.chunk], batches=[Batch(self.chunk.texts, None, weights)])
        self._units: tuple[Any, Batch] | None = None
        self._encoded: tuple[Any, Encoded] | None = None

    def __len__(self) -> int:
        return self.chunk.n_rows

    @cached_property
    def keys(self) -> Array:
        return keys_of(self.chunk.texts)

    @cached_property
    def index(self) -> TextIndex:
        return TextIndex(self.chunk.texts)

    @cached_property
    def columns(self) -> Columns:
        return columns_of(self.chunk, self.corpus.layout.questions, mask=False)

    @cached_property
    def segments(self) -> dict[str, tuple[list[str], Array]]:
        return {name: number_segments(cells, np.ones(len(self))) for name, cells in self.columns.segments.items()}

    def units(self, frame: Codeframe) -> Batch:
        how = frame.classifier.vocabulary.analyser.blocks, frame.multi
        if not (known := self._units) or known[0] != how:
            self._units = known = how, as_units(Workers(), self.corpus.batches, *how)[0]
        return known[1]

    def encoded(self, frame: Codeframe) -> Encoded:
        vocabulary, embedder = frame.classifier.vocabulary, frame.classifier.embedder
        if not (known := self._encoded) or known[0] is not vocabulary:
            self._encoded = known = (
                vocabulary,
                encode_batch(self.units(frame), vocabulary=vocabulary, embedder=embedder),
            )
        return known[1]

    def keep(self, coded: Coded) -> None:
        """What a fit has already made."""
        vocabulary = coded.model.classifier.vocabulary
        self._units = (vocabulary.analyser.blocks, coded.model.codeframe.multi), coded.batches[0]
        self._encoded = vocabulary, coded.encoded[0]


@dataclass(frozen=True)
class Work:
    texts: Texts
    model: Model
    parameters: dict[str, Any]
    codings: Codings
    weight_kind: str = "survey"

    @property
    def frame(self) -> Codeframe:
        return self.model.codeframe

    @property
    def settings(self) -> Settings:
        return self.model.settings(self.parameters)

    @property
    def units(self) -> Batch:
        return self.texts.units(self.frame)

    @cached_property
    def pairs(self) -> Pairs:
        """One for each row and theme, the surest first."""
        return self.codings.pairs.one_each(self.frame.theme_of)

    @cached_property
    def findings(self) -> Findings:
        needs_vectors = self.model.classifier.embedder and self.texts.corpus.layout.questions.sentiment
        encoded = self.texts.encoded(self.frame) if needs_vectors else None
        with holding_messages():
            coded = Coded(self.model, [self.units], [encoded], [self.codings])
            return analyse_corpus(self.texts.corpus, coded, self.weight_kind).findings

    def subclusters_of(self, rows: Sequence[int]) -> list[list[int]]:
        starts, ends = (np.searchsorted(self.pairs.row, rows, side).tolist() for side in ("left", "right"))
        return [self.pairs.subcluster[start:end].tolist() for start, end in zip(starts, ends, strict=True)]

    def themes_of(self, rows: Sequence[int]) -> list[list[int]]:
        return [self.frame.theme_of[own].tolist() for own in self.subclusters_of(rows)]

    def n_coded_of(self, rows: Sequence[int]) -> int:
        """Up to the first that is not."""
        return int(np.argmin(np.append(self.codings.is_given[np.array(rows, np.int64)], False)))

    def in_subclusters(self, themes: Mapping[int, Sequence[int]]) -> dict[int, list[int]]:
        """For each row, the subcluster of each of these themes that suits it best."""
        a_part_of = {theme: part for part, theme in enumerate(self.frame.theme_of.tolist())}
        tried = self.corrected({row: [a_part_of[theme] for theme in own] for row, own in themes.items()})
        return dict(zip(themes, tried.subclusters_of([*themes]), strict=True))

    def with_edits(self, edits: Edits) -> "Work":
        is_alike = edits.theme_of == self.frame.theme_of.tolist()
        changes = edits.as_changes()
        return self.with_frame(self.frame.keeping_keywords(**changes) if is_alike else replace(self.frame, **changes))

    def with_frame(self, frame: Codeframe) -> "Work":
        return replace(self, model=replace(self.model, codeframe=frame))

    def with_codings(self, codings: Codings) -> "Work":
        """And with their quotes and counts."""
        units, pairs = self.units, codings.pairs
        quotes = [as_string(units.units[at]).strip() for at in pairs.clause.tolist()] if units.multi else None
        codings = replace(codings, quotes=quotes)
        weights = codings.is_counted * (1.0 if units.weights is None else units.weights)
        frame = self.frame.keeping_keywords(
            tally=Tally.of(pairs.row, pairs.subcluster, weights, len(self.frame.theme_of))
        )
        flags = np.bincount(codings.flags, minlength=len(self.model.flag_counts))
        return replace(self, model=replace(self.model, codeframe=frame, flag_counts=flags), codings=codings)

    def recoded(self) -> "Work":
        """Every row, as `assign` would."""
        units, encoded, settings = self.units, self.texts.encoded(self.frame), self.settings
        codings = code(units, encoded, coder=Coder.of(self.frame, False), n_jobs=None)
        how = {"n_parts": len(self.frame.theme_of), "n_examples": settings.n_examples}
        examples = summarise(units, encoded, codings, 0, mask=settings.text.mask, **how).examples
        return replace(self, model=replace(self.model, examples=examples)).with_codings(codings)

    def corrected(self, given: Mapping[int, Sequence[int]]) -> "Work":
        """These rows, and their copies, with these subclusters' themes. Nothing is learnt."""
        if not given:
            return self
        by_key = {int(self.texts.keys[row]): parts or [-1] for row, parts in given.items()}
        keys = np.repeat(np.array([*by_key], np.uint64), [*map(len, by_key.values())])
        corrections = self.frame.corrections | Corrections(keys, np.concatenate([*by_key.values()]))
        work = self.with_frame(self.frame.keeping_keywords(corrections=corrections))
        return work.with_codings(work._with_rows_recoded(np.flatnonzero(np.isin(self.texts.keys, keys))))

    def _with_rows_recoded(self, rows: Array) -> Codings:
        classifier = self.model.classifier
        (batch,) = as_units(Workers(), [self.units.take(rows)], classifier.vocabulary.analyser.blocks, self.frame.multi)
        encoded = encode_batch(batch, vocabulary=classifier.vocabulary, embedder=classifier.embedder)
        own, old = code(batch, encoded, coder=Coder.of(self.frame, False), n_jobs=None), self.codings
        clauses = spans(self.units.starts[rows], self.units.starts[rows + 1])[1]
        fresh = replace(own.pairs, row=rows[own.pairs.row], clause=clauses[own.pairs.clause])
        pairs = Pairs.joined([old.pairs[~np.isin(old.pairs.row, rows)], fresh])
        second, flags, is_given = old.second.copy(), old.flags.copy(), old.is_given.copy()
        second[rows], flags[rows], is_given[rows] = own.second, own.flags, own.is_given
        return Codings(pairs[np.argsort(pairs.row, kind="stable")], second, flags, is_given, None)
