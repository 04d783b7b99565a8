"""The Study, behind the command, Python and the app. It alone works out codings, counts and estimates."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import add
from typing import Any

import numpy as np
from msgspec import structs

from textshoal.discovery.classifier import Sums
from textshoal.discovery.settings import Settings
from textshoal.findings.variables import Overview
from textshoal.runtime.arrays import Array
from textshoal.runtime.memo import Memo
from textshoal.runtime.workers import Handle
from textshoal.study import examples, sample_evidence, summaries
from textshoal.study.carrying import GradedSample
from textshoal.study.counts import Counts, count_part, sum_part
from textshoal.study.earlier import Earlier, counts_survive
from textshoal.study.estimates import (
    Estimates,
)
from textshoal.study.examples import Example
from textshoal.study.model import Details, Model
from textshoal.study.profiles import Profiler, Profiles, found_sums, made_profiles
from textshoal.study.rows import Rows
from textshoal.text.non_answers import FLAGS
from textshoal.text.privacy import Privacy
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.deciding import Coder, with_labels
from textshoal.themes.decisions import Decisions
from textshoal.themes.error_rates import Check
from textshoal.themes.results import Cluster, Naming, Net
from textshoal.themes.tones import ToneJudge, learn_tones
from textshoal.themes.votes import columns_of


@dataclass(frozen=True, eq=False)
class Study:
    """A study is a model, the rows in hand, and the counts of any rows before those.

    It never changes: each edit makes a new one. Every figure is worked out from these fields when it is first asked
    for, so none can be left over from an earlier state.
    """

    model: Model
    parameters: Mapping[str, Any]  # those of `TextClusterer`
    earlier: Earlier
    rows: Rows | None = None  # a study that was read from a model file has none
    before: list[Handle] | None = None  # the rows' codings before the labels that made this study
    memo: Memo = field(default_factory=Memo)

    @classmethod
    def of(cls, model: Model, parameters: Mapping[str, Any], rows: Rows) -> "Study":
        return cls(model, parameters, Earlier.none(model), rows)

    # Other studies that follow from this one

    def on(self, rows: Rows) -> "Study":
        """Return a study of these rows alone, with the same model."""
        details = replace(self.model.details, update=None, n_picked=0, n_random=0)
        model = replace(self.model, details=details)
        return Study(model, self.parameters, Earlier.none(model), rows, memo=self.memo)

    def edited(self, edit: Callable[..., Decisions], *arguments: Any, **options: Any) -> "Study":
        """Apply an edit, which is given the decisions and then these arguments."""
        return self.with_model(self.model.with_decisions(edit(self.model.decisions, *arguments, **options)))

    def with_model(self, model: Model) -> "Study":
        """Take an edited or taught model. Earlier rows are counted again if the study still has them."""
        survive = counts_survive(self.model, model, has_a_least_confidence=bool(self.parameters["min_confidence"]))
        study = replace(self, model=model, earlier=self.earlier.after_edit(self.model, model, survive), before=None)
        if survive or not study.earlier.rows:
            return study
        return study.with_earlier_rows(study.earlier.rows)

    def with_themes_of(self, other: "Study") -> "Study":
        """Take the themes of another question, and all that was learnt of them. What was counted stays its own."""
        own = self.model
        if own.decisions is other.model.decisions and own.classifier is other.model.classifier:
            return self
        details = replace(other.model.details, text_columns=own.details.text_columns, update=own.details.update)
        study = self.with_model(replace(other.model, seen=own.seen, details=details, estimates=own.estimates))
        was_only_extended = own.classifier.n_clusters < other.model.classifier.n_clusters and not own.learnt
        if self.sizes_are_current and was_only_extended:  # a new subject is not looked for in rows from before it
            return replace(study, earlier=replace(study.earlier, state=study.model.decisions.state))
        return study

    def with_earlier_rows(self, inputs: tuple[Rows, ...]) -> "Study":
        """Count these rows afresh, as all that came before the rows in hand."""
        earlier = Earlier.none(self.model)
        for rows in inputs:
            earlier = replace(self, earlier=earlier, rows=rows).without_rows().earlier
        return replace(self, earlier=earlier)

    def without_rows(self) -> "Study":
        """Return the study as it is saved: with what the rows in hand add up to, in their place."""
        if self.rows is None:
            return self
        model = replace(self.model.with_texts_from(self.rows), estimates=self.estimates or self.model.estimates)
        state = self.model.decisions.state if self.sizes_are_current else ""
        earlier = Earlier(self.counts, self.examples, state, self.earlier.rows_with(self.rows))
        return Study(model, self.parameters, earlier, memo=self.memo)

    def with_details(self, details: Details) -> "Study":
        return replace(self, model=replace(self.model, details=details))

    def with_parameters(self, parameters: Mapping[str, Any]) -> "Study":
        study = replace(self, parameters=parameters)
        if all(parameters[name] == self.parameters[name] for name in ("reject_weak", "min_confidence")):
            return study
        # What was saved was worked out with the other rule.
        estimates = self.model.estimates and structs.replace(self.model.estimates, state="")
        return replace(study, model=replace(self.model, estimates=estimates), earlier=replace(self.earlier, state=""))

    # The decisions and the settings

    @property
    def codeframe(self) -> Codeframe:
        return self.model.codeframe

    @cached_property
    def settings(self) -> Settings:
        model = self.model
        return Settings.of(self.parameters, labelled=model.is_guided, embedded=bool(model.classifier.embedder))

    @property
    def privacy(self) -> Privacy:
        return Privacy(self.settings.keep_texts, self.settings.text.mask)

    @cached_property
    def coder(self) -> Coder:
        return self.model.coder(self.settings.reject_weak, self.settings.min_confidence)

    @property
    def tone_judge(self) -> ToneJudge:
        model, decisions = self.model, self.model.decisions
        key = self.coder, model.from_scores, decisions.teaching, decisions.sample_source
        return self.memo.get("tones", key, lambda: learn_tones(decisions, model.kept, model.from_scores, self.coder))

    @cached_property
    def naming(self) -> Naming:
        return Naming.of(self.codeframe.names)

    # The rows in hand

    @property
    def rows_in_hand(self) -> Rows:
        assert self.rows is not None, "only a study with rows has codings"
        return self.rows

    @property
    def parts(self) -> tuple[list[Handle], list[Handle]]:
        """Return each part's units, and the same encoded."""
        return self.rows_in_hand.parts(self.coder)

    @cached_property
    def codings(self) -> list[Handle]:
        """Return each part's codings."""
        rows, decisions = self.rows_in_hand, self.model.decisions
        decided = rows.decided(self.coder)
        if not decisions.labels:
            return decided
        columns = *self.parts, decided, rows.by_part(rows.keys), rows.first_rows
        return self._remembered(
            "codings", lambda: rows.workers.keep(with_labels, *columns, labels=decisions.index, coder=self.coder)
        )

    # What all the rows add up to

    @cached_property
    def counts(self) -> Counts:
        if self.rows is None:
            return self.earlier.counts
        if not self.earlier.counts.n_rows:
            return self.counts_in_hand
        return self.earlier.counts + self.counts_in_hand

    @cached_property
    def counts_in_hand(self) -> Counts:
        return self._remembered("counts", self._count)

    @cached_property
    def sizes(self) -> Array:
        """Return each theme's count, in the order of the ids."""
        return self.sizes_in(self.counts)

    def sizes_in(self, counts: Counts) -> Array:
        ids = self.codeframe.ids
        return counts.tally.sizes(columns_of(counts.tally.themes, ids), len(ids))

    @property
    def sizes_are_current(self) -> bool:
        """Say whether every row is counted as the model would now code it, apart from what later updates found."""
        return not self.earlier.counts.n_rows or self.earlier.state == self.model.decisions.state

    @cached_property
    def group_sizes(self) -> Array:
        """Return each group's count, in which a text counts once."""
        return self.group_sizes_in(self.counts)

    def group_sizes_in(self, counts: Counts) -> Array:
        groups = np.array([*(theme.group for theme in self.codeframe.themes), -1])
        tally = counts.tally
        return tally.sizes(groups[columns_of(tally.themes, self.codeframe.ids)], len(self.codeframe.groups))

    @cached_property
    def with_a_theme(self) -> float:
        tally = self.counts.tally
        return float(tally.sizes(np.minimum(tally.themes, 0), 1)[0])

    @property
    def base(self) -> float:
        """Return what shares are of: the texts with a theme or, with several themes a text, all that say something."""
        return self.counts.tally.total if self.model.multi else self.with_a_theme

    @property
    def is_weighted(self) -> bool:
        """Say whether the counts are sums of weights, and so must not be called texts."""
        has_earlier_weights = bool(self.earlier.counts.n_rows and self.model.details.weight)
        return has_earlier_weights or bool(self.rows and self.rows.is_weighted)

    @property
    def flags(self) -> dict[str, int]:
        return dict(zip(FLAGS, self.counts.flags.tolist(), strict=True))

    # What the random sample says

    @cached_property
    def estimates(self) -> Estimates | None:
        """Return the estimates for this very state, or None if there are none that still hold."""
        return sample_evidence.estimates_of(self)

    @cached_property
    def graded_sample(self) -> GradedSample | None:
        model, decisions = self.model, self.model.decisions
        key = self.coder, decisions.sample, self.codeframe
        return self.memo.get("graded", key, lambda: GradedSample.of(decisions, model.kept, model.guides, self.coder))

    @cached_property
    def check(self) -> Check | None:
        """Return what the coded random rows of a later file say of the intervals that are carried over to it."""
        return sample_evidence.check_of(self)

    # The themes as users see them

    @cached_property
    def found_profiles(self) -> Profiles:
        classifier, coder = self.model.classifier, self.coder
        is_kept = coder.theme_of >= 0
        profiler = self.memo.get("profiler", (classifier, is_kept.tobytes()), lambda: Profiler(classifier, is_kept))
        key = classifier, coder.subcluster_themes
        return self.memo.get("found", key, lambda: profiler.profiles(coder.theme_of, self.model.stability))

    @cached_property
    def made_profiles(self) -> Profiles:
        ids = self._made_ids
        sums = self.counts.sums.grouped(columns_of(self.counts.summed_themes, ids), len(ids)).rounded()
        return made_profiles(self.model.classifier, ids, sums)

    def profiles_of(self, theme: int) -> Profiles:
        return self.found_profiles if self.codeframe[theme].subclusters else self.made_profiles

    @cached_property
    def theme_sums(self) -> Sums:
        """Return each theme's summed words, in the order of the ids."""
        ids, sums = found_sums(self.model.classifier, self.coder.theme_of)
        made = self.made_profiles
        if not len(made.ids):
            return sums
        return Sums.stacked([sums, made.sums]).take(np.argsort(np.append(ids, made.ids)))

    @cached_property
    def examples(self) -> list[Example]:
        """Return the candidates for examples. Earlier ones that may have moved are used only for want of others."""
        n_typical = self.settings.n_examples if self.settings.keep_texts else 0
        if self.rows is None or not n_typical:
            return self.earlier.examples
        own = self._remembered(f"{n_typical} examples", lambda: self._find_examples(n_typical))
        if self.sizes_are_current:
            return examples.best_examples([*self.earlier.examples, *own], n_typical) if self.earlier.examples else own
        shown = {example.theme for example in own}
        return [*own, *(example for example in self.earlier.examples if example.theme not in shown)]

    def examples_by_theme(self, *, typical: bool) -> dict[int, list[Example]]:
        count = self.settings.n_examples if typical else examples.BORDERLINE_EXAMPLES
        # Under the first release's rules for words, near copies were shown too.
        near_copy = examples.NEAR_COPY if self.model.classifier.vocabulary.analyser.rules > 1 else 1
        return examples.by_theme(self.examples, count, near_copy, typical=typical)

    @cached_property
    def themes(self) -> list[Cluster]:
        """Return the themes without their examples, which are slow to find."""
        return summaries.themes_of(self)

    @cached_property
    def clusters(self) -> list[Cluster]:
        typical = self.examples_by_theme(typical=True)
        return [replace(one, examples=[example.text for example in typical[one.cluster]]) for one in self.themes]

    @cached_property
    def nets(self) -> list[Net]:
        """Return each group that has any theme, from the largest."""
        return summaries.nets_of(self)

    @property
    def overview(self) -> Overview:
        """Return all that the findings need to know of the themes."""
        return summaries.overview_of(self)

    @property
    def _made_ids(self) -> Array:
        return np.array([theme.id for theme in self.codeframe.themes if not theme.subclusters], np.int64)

    def _remembered(self, name: str, work: Callable[[], Any]) -> Any:
        """Share a result with the next study of these rows, if that codes them alike, as after a renaming."""
        return self.rows_in_hand.memo.get(name, (self.coder, self.model.decisions.state), work)

    def _count(self) -> Counts:
        rows, classifier, made = self.rows_in_hand, self.model.classifier, self._made_ids
        tallies, flags = zip(*rows.workers.fetch(count_part, self.codings, rows.by_part(rows.weights)), strict=True)
        counts = replace(Counts.empty(classifier), tally=reduce(add, tallies), flags=np.sum(flags, axis=0))
        if not len(made):
            return counts
        _, encoded = self.parts
        sums = reduce(add, rows.workers.fetch(sum_part, encoded, self.codings, classifier=classifier, themes=made))
        return replace(counts, summed_themes=made, sums=sums.rounded())

    def _find_examples(self, n_typical: int) -> list[Example]:
        rows = self.rows_in_hand
        columns = *self.parts, self.codings, rows.first_rows
        return examples.find_examples(rows.workers, columns, n_typical, self.settings.text.mask)
