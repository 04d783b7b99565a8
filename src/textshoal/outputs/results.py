"""What every writer is given."""

from dataclasses import dataclass

from textshoal.study.analysing import Analysed
from textshoal.study.corpus import Corpus
from textshoal.study.study import Study


@dataclass(frozen=True)
class Results:
    """The results are a study, the files that its rows in hand came from, and what was found in them."""

    study: Study
    corpus: Corpus
    analysed: Analysed
    is_first_fit: bool = False  # only then are there terms to list, and rows to suggest for labelling
    escape: bool = True  # whether CSV cells that look like formulas get an apostrophe
