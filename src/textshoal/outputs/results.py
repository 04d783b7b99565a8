"""What every writer is given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from textshoal.discovery.messages import describe_boilerplate
from textshoal.outputs.report.evidence import Evidence, gather_evidence
from textshoal.outputs.report.layout import map_of
from textshoal.runtime.progress import note
from textshoal.study.analysing import Analysed, analyse_corpus, with_what_scores_taught
from textshoal.study.corpus import Corpus
from textshoal.study.model import ThemeMap
from textshoal.study.studies import Studies, speaking_of
from textshoal.study.study import Study


@dataclass(frozen=True)
class Results:
    """One question's results are its study, the files that its rows in hand came from, and what was found in them."""

    study: Study
    corpus: Corpus
    analysed: Analysed
    is_first_fit: bool = False  # only then are there terms to list, and rows to suggest for labelling

    @cached_property
    def in_hand(self) -> Study:
        """Return the study of these rows alone. After an update, the study's own sizes count earlier rows too."""
        return self.study.on(self.corpus.rows) if self.study.earlier.counts.n_rows else self.study

    @cached_property
    def theme_map(self) -> ThemeMap:
        return map_of(self.study)

    @property
    def to_save(self) -> Study:
        """Return the study with what these results add to its model."""
        study = with_what_scores_taught(self.study, self.analysed)
        return replace(study, model=replace(study.model, theme_map=self.theme_map))

    @cached_property
    def boilerplate(self) -> str:
        """Return the sentence on what was set aside, if anything was."""
        units, _ = self.study.parts
        return describe_boilerplate(self.corpus.workers, units)


@dataclass(frozen=True)
class Delivery:
    """A delivery holds the results of every question, or of the only text."""

    studies: Studies
    results: list[Results]
    escape: bool = True  # whether CSV cells that look like formulas get an apostrophe
    name: str | None = None  # a title, in the place of the files' names

    @classmethod
    def of(
        cls, studies: Studies, corpora: Sequence[Corpus], *, is_first_fit: bool = False, escape: bool = True
    ) -> "Delivery":
        results = []
        for at, (study, corpus) in enumerate(zip(studies.studies, corpora, strict=True)):
            with speaking_of(studies.questions[at : at + 1]):
                own = Results(study, corpus, analyse_corpus(study, corpus), is_first_fit)
                if own.boilerplate:
                    note(f"{own.boilerplate} `keep_boilerplate` reads them too." if is_first_fit else own.boilerplate)
            results.append(own)
        return cls(studies, results, escape)

    @property
    def is_survey(self) -> bool:
        return bool(self.studies.questions)

    @property
    def corpus(self) -> Corpus:
        """Return the first question's corpus, whose other columns are those of all."""
        return self.results[0].corpus

    @property
    def title(self) -> str:
        if self.name:
            return self.name
        first, *others = self.corpus.sources
        name = first.name.replace("\\", "/").rstrip("/").rpartition("/")[2]
        if not others:
            return name
        return f"{name} and 1 more file" if len(others) == 1 else f"{name} and {len(others)} more files"

    @cached_property
    def evidence(self) -> list[Evidence]:
        """Return the texts that the report holds for each question. The questions share the page's room."""
        return [_evidence_of(results, len(self.results)) for results in self.results]

    @property
    def to_save(self) -> Studies:
        return replace(self.studies, studies=[one.to_save for one in self.results])


def _evidence_of(results: Results, n_questions: int) -> Evidence:
    study, corpus = results.study, results.corpus
    by_part = corpus.workers.aside().fetch(
        gather_evidence,
        *study.parts,
        study.codings,
        study.rows_in_hand.first_rows,
        results.analysed.sentiments,
        privacy=study.privacy,
        n_rows=corpus.n_rows * n_questions,
    )
    return Evidence.joined(list(by_part))
