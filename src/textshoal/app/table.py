"""One question's rows in memory, with what is slow to find and serves many steps."""

from functools import cached_property

import numpy as np

from textshoal.findings.observations import Columns
from textshoal.findings.ordering import in_natural_order
from textshoal.findings.segmentation import Segmentation
from textshoal.study.analysing import columns_of
from textshoal.study.corpus import Corpus
from textshoal.tables.cells import Chunk
from textshoal.text.markup import readable
from textshoal.text.queries import TextIndex


class Table:
    """A table holds a corpus that is in memory, as a single part."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.rows = corpus.rows
        self.chunk: Chunk = corpus.chunks[0]

    def __len__(self) -> int:
        return self.chunk.n_rows

    @cached_property
    def index(self) -> TextIndex:
        return TextIndex([readable(text) for text in self.chunk.texts])

    @cached_property
    def columns(self) -> Columns:
        return columns_of(self.chunk, layout=self.corpus.layout, mask=False)

    @cached_property
    def segments(self) -> dict[str, Segmentation]:
        """Return the waves and each column's segments, in their natural order."""
        columns, wave, ones = self.columns, self.corpus.layout.variables.wave, np.ones(len(self))
        found = {name: Segmentation.of(cells, ones) for name, cells in columns.segments.items()}
        if wave and columns.waves is not None:
            found = {wave: Segmentation.of(columns.waves, ones, may_be_lists=False)} | found
        return {name: own.in_order(in_natural_order(own.names, columns.ranks[name])) for name, own in found.items()}

    @property
    def start_of_the_last_file(self) -> int:
        return self.chunk.sources.index(self.chunk.sources[-1])
