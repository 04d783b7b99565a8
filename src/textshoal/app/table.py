"""A project's files as one table in memory, with what is slow to find and serves many steps."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from textshoal.discovery.encoding import Batch
from textshoal.findings.observations import Columns
from textshoal.findings.segmentation import Segmentation
from textshoal.runtime.workers import Workers
from textshoal.study.analysing import columns_of
from textshoal.study.corpus import Corpus
from textshoal.study.rows import Rows
from textshoal.tables.cells import Chunk
from textshoal.text.search import TextIndex


class Table:
    """A table holds all the rows of a corpus as a single part."""

    def __init__(self, corpus: Corpus, chunks: list[Chunk]) -> None:
        self.chunk = Chunk.joined(chunks)
        workers = Workers()
        weights = corpus.rows.weights if corpus.rows.is_weighted else None
        self.rows = Rows(workers, [Batch(self.chunk.texts, weights=weights)], corpus.rows.identities, keeps_scores=True)
        self.corpus = replace(corpus, workers=workers, chunks=[self.chunk], rows=self.rows)

    def __len__(self) -> int:
        return self.chunk.n_rows

    @cached_property
    def index(self) -> TextIndex:
        return TextIndex(self.chunk.texts)

    @cached_property
    def columns(self) -> Columns:
        return columns_of(self.chunk, layout=self.corpus.layout, mask=False)

    @cached_property
    def segments(self) -> dict[str, Segmentation]:
        return {name: Segmentation.of(cells, np.ones(len(self))) for name, cells in self.columns.segments.items()}
