"""The Study, behind the command, Python and the app. It alone works out codings, counts and estimates."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import add
from typing import Any

import numpy as np
from msgspec import structs

from textshoal.discovery.classifier import Sums
from textshoal.discovery.settings import Settings
from textshoal.findings.variables import ModelUse, Overview
from textshoal.runtime.arrays import Array, plain_count
from textshoal.runtime.memo import Memo
from textshoal.runtime.threads import in_background
from textshoal.runtime.workers import Handle
from textshoal.study import examples
from textshoal.study.carrying import GradedSample
from textshoal.study.counts import Counts, count_part, sum_part
from textshoal.study.earlier import Earlier, counts_survive
from textshoal.study.estimates import (
    CARRIED,
    CURRENT,
    NOT_CODED_FOR,
    OUT_OF_DATE,
    TOO_THIN,
    Estimate,
    Estimates,
    at_least_as_coded,
    estimate,
)
from textshoal.study.examples import Example
from textshoal.study.model import Details, Model
from textshoal.study.profiles import Profiler, Profiles, found_sums, made_profiles
from textshoal.study.rows import Rows
from textshoal.text.non_answers import FLAGS
from textshoal.text.privacy import Privacy
from textshoal.themes.codeframe import Codeframe, Theme
from textshoal.themes.deciding import Coder, with_labels
from textshoal.themes.decisions import Decisions
from textshoal.themes.definitions import Definition
from textshoal.themes.error_rates import Check
from textshoal.themes.importing import as_definition
from textshoal.themes.results import Cluster, Naming, Net
from textshoal.themes.tones import ToneJudge, learn_tones
from textshoal.themes.votes import columns_of

LONGEST_TOP_WORD = 100  # characters
ROWS_TO_LABEL = 30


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
        return self._group_sizes_in(self.counts)

    def _group_sizes_in(self, counts: Counts) -> Array:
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
        decisions, saved = self.model.decisions, self.model.estimates
        if self.rows and decisions.sample:
            if decisions.sample_source != self.rows.fingerprint:
                return self._carried_estimates()
            if not decisions.pending:
                return self._estimates_from_these_rows()
        return saved if saved and saved.are_for(decisions, self.sizes) else None

    def _estimates_from_these_rows(self) -> Estimates | None:
        rows, decisions, earlier = self.rows_in_hand, self.model.decisions, self.earlier.counts
        if earlier.n_rows and len(decisions.sample) == len(rows):
            return None  # a sample by itself says nothing of the rows that it came from
        others, other_weight = self._with_nets(earlier), earlier.tally.total
        found = rows.memo.get(
            "estimates",
            (self.coder, decisions.state, self.codeframe.members, others.tolist(), other_weight),
            lambda: estimate(rows, decisions, self.coder, self.model.guides, others, other_weight),
        )
        return Estimates.of(at_least_as_coded(found, rows, decisions), decisions.state, self.sizes, is_carried=False)

    @cached_property
    def graded_sample(self) -> GradedSample | None:
        model, decisions = self.model, self.model.decisions
        key = self.coder, decisions.sample, self.codeframe
        return self.memo.get("graded", key, lambda: GradedSample.of(decisions, model.kept, model.guides, self.coder))

    @cached_property
    def check(self) -> Check | None:
        """Return what the coded random rows of a later file say of the intervals that are carried over to it."""
        rows, pending = self.rows, self.model.decisions.pending
        labels = [label for label in pending if rows and label.drawn_from == rows.fingerprint]
        if not (rows and labels and self.graded_sample):
            return None
        return self.graded_sample.check(labels, rows, self.coder)

    def estimate_status(self, theme: int) -> str:
        if self.estimates and theme in self.estimates.by_theme:
            return CARRIED if self.estimates.is_carried else CURRENT
        if self.estimates:
            graded = self.graded_sample if self.estimates.is_carried else None
            return TOO_THIN if graded and theme not in graded.unsure else NOT_CODED_FOR
        if self.model.estimates or self.model.decisions.sample_source is not None:
            return OUT_OF_DATE
        return ""

    def _carried_estimates(self) -> Estimates | None:
        if not (self.graded_sample and self.sizes_are_current) or (self.check and self.check.has_failed):
            return None
        weights = self.rows_in_hand.weights
        n_rows = self.counts.n_rows * weights.mean() ** 2 / max(np.square(weights).mean(), 1e-300)  # Kish's number
        found = self.graded_sample.carried(self._with_nets(self.counts), self.counts.tally.total, n_rows)
        return Estimates.of(found, self.model.decisions.state, self.sizes, is_carried=True)

    def _with_nets(self, counts: Counts) -> Array:
        """Return the count of each theme, and then of each group of several."""
        nets = [number for number, members in self.codeframe.members.items() if len(members) > 1]
        return np.append(self.sizes_in(counts), self._group_sizes_in(counts)[nets])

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
        with in_background(lambda: self.found_profiles, self.settings.n_jobs):
            sizes = self.sizes.tolist()
        return [self._cluster(theme, size) for theme, size in zip(self.codeframe.themes, sizes, strict=True)]

    @cached_property
    def clusters(self) -> list[Cluster]:
        typical = self.examples_by_theme(typical=True)
        return [replace(one, examples=[example.text for example in typical[one.cluster]]) for one in self.themes]

    @property
    def overview(self) -> Overview:
        update = self.model.details.update
        general = [theme.id for theme in self.codeframe.themes if theme.is_general]
        return Overview(
            clusters=self.themes,
            nets=self.nets,
            named_nets=[number for number, group in enumerate(self.codeframe.groups) if group.is_given],
            base=self.base,
            multi=self.model.multi,
            is_weighted=self.is_weighted,
            new=update.new if update else [],
            general=general,
            model_use=self._model_use,
        )

    @cached_property
    def nets(self) -> list[Net]:
        """Return each group that has any theme, from the largest."""
        nets = []
        for number, members in self.codeframe.members.items():
            size, name = float(self.group_sizes[number]), self.codeframe.groups[number].name
            net = Net(number, name, plain_count(size), size / max(self.base, 1e-9), list(members))
            own = self.estimates.find(members) if self.estimates else None
            nets.append(replace(net, **_interval(own)) if own else net)
        return sorted(nets, key=lambda net: -net.size)

    @property
    def _model_use(self) -> ModelUse | None:
        decisions = self.model.decisions
        if not decisions.all_llm_labels:
            return None
        return ModelUse(len(decisions.llm_label_by_key), self.model.grade, has_intervals=self.estimates is not None)

    @cached_property
    def drafted(self) -> dict[int, Definition]:
        """Return the description and examples that each theme's row in a codeframe has until a person writes others."""
        drafted = {}
        for one in self.clusters:
            top_words = ", ".join(word[:LONGEST_TOP_WORD] for word in one.keywords)
            texts = [" ".join(example.splitlines()).strip() for example in one.examples]
            description = self.codeframe[one.cluster].llm_description or top_words
            drafted[one.cluster] = Definition(one.name, description, examples=texts)
        return drafted

    @property
    def definitions(self) -> list[Definition]:
        """Return the themes as the rows of a codeframe table."""
        return [as_definition(theme, self.codeframe, self.drafted[theme.id]) for theme in self.codeframe.themes]

    def rows_to_label(self) -> list[Example]:
        """Return doubtful rows that stand for many others. After an update they are of several inputs, and mislead."""
        if not self.model.is_guided or self.model.details.update:
            return []
        sizes = self.model.subcluster_sizes
        doubtful = (one for one in self.examples if not one.typical and one.confidence < 1)
        return sorted(doubtful, key=lambda one: -(1 - one.confidence) * sizes[one.subcluster])[:ROWS_TO_LABEL]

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

    def _cluster(self, theme: Theme, size: float) -> Cluster:
        profiles = self.profiles_of(theme.id)
        at = profiles.place(theme.id)
        # A person's own theme is what they mean by it, however loose.
        is_own = theme.is_defined or theme.id in self.model.details.promoted_words
        cluster = Cluster(
            cluster=theme.id,
            name=theme.name,
            size=plain_count(size),
            share=float(size / max(self.base, 1e-9)),
            keywords=[word.text for word in profiles.top_words[at]],
            examples=[],
            group=theme.group,
            stability=round(float(profiles.stability[at]), 3),
            group_name=self.codeframe.groups[theme.group].name,
            mixed=bool(profiles.is_loose[at]) and not is_own,
            suggested=theme.is_suggested,
            description=theme.description or theme.llm_description,
            estimate=self.estimate_status(theme.id),
            size_is_current=self.sizes_are_current,
            code=theme.code,
        )
        if self.estimates and theme.id in self.estimates.by_theme:
            return _with_estimate(cluster, self.estimates.by_theme[theme.id])
        return cluster


def _interval(one: Estimate) -> dict[str, Any]:
    return {"size_low": math.floor(one.size_low + 1e-6), "size_high": math.ceil(one.size_high - 1e-6)}


def _with_estimate(cluster: Cluster, one: Estimate) -> Cluster:
    return replace(
        cluster,
        **_interval(one),
        precision=None if one.precision is None else round(one.precision, 3),
        recall=None if one.recall is None else round(one.recall, 3),
    )
