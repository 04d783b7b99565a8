"""The model: all that is needed to code a text, with no rows and no counts."""

from dataclasses import dataclass, field, replace

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.methods.dataset import SelectedTerms
from textshoal.discovery.methods.registry import GUIDED_METHOD
from textshoal.discovery.names.phrases import Phrases
from textshoal.findings.variables import Variables
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import Sweep, log
from textshoal.study.estimates import Estimates
from textshoal.study.rows import Rows
from textshoal.study.seen import Seen
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.deciding import Coder, EarlierSteps
from textshoal.themes.decisions import Decisions
from textshoal.themes.kept_texts import KeptTexts
from textshoal.themes.keywords import rules_of
from textshoal.themes.learning import learn
from textshoal.themes.learnt import Learnt
from textshoal.themes.opinions import FromScores
from textshoal.themes.readings import Grade, can_be_graded, grade

SETTLED_SHARE = 0.05  # of the texts, moved by the last sweep


@dataclass(frozen=True)
class Update:
    """What the last update did."""

    new: list[int]  # the ids of the themes that it added
    added: dict[int, float]  # rows, by id; a correction may take some away
    n_moved: int | None = None  # after labels: the other rows whose themes changed


@dataclass(frozen=True)
class Details:
    """The details say how the model came about, and which columns it was given."""

    method: str
    history: list[Sweep]
    n_sampled: int | None = None  # distinct texts, if the fit saw only a sample
    promoted_words: dict[int, list[str]] = field(default_factory=dict)  # by the id of each theme that labels define
    selected: SelectedTerms | None = None
    update: Update | None = None
    text_columns: list[str] = field(default_factory=list)
    n_picked: int = 0  # the last run's coded rows, of each kind
    n_random: int = 0
    variables: Variables = field(default_factory=Variables)
    weight: str | None = None
    weight_kind: str = "survey"
    id: str | None = None
    questions: list[str] = field(default_factory=list)  # all those of its survey, if it is in one


@dataclass(frozen=True)
class ThemeMap:
    """A map says where the report drew each theme. Later reports draw them there too, until the themes change."""

    key: int  # a hash of the themes' ids, groups and subclusters
    centres: list[tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Model:
    """A model is what a fit found, what people decided, and the one layer that is learnt from those two."""

    classifier: Classifier
    multi: bool
    stability: Array  # of each subcluster
    subcluster_sizes: Array  # in rows, when each was found
    phrases: Phrases
    guides: dict[int, int]  # the cluster that each text which led the fit was put in, by its key
    seen: Seen
    details: Details

    decisions: Decisions
    kept: KeptTexts  # the labelled texts and the seeds
    reference: KeptTexts  # some of the rows that the random sample was drawn from

    learnt: Learnt | None = None
    grade: Grade | None = None  # of a language model, against the sample
    from_scores: FromScores | None = None  # what a column of scores has taught of tone
    estimates: Estimates | None = None  # as they were last saved; a study checks whether they still hold
    theme_map: ThemeMap | None = None
    earlier_steps: EarlierSteps | None = None  # only in a model of an earlier release

    @property
    def codeframe(self) -> Codeframe:
        return self.decisions.codeframe

    @property
    def is_guided(self) -> bool:
        return self.details.method == GUIDED_METHOD

    @property
    def settled(self) -> bool:
        history = self.details.history
        return not history or history[-1].moved <= SETTLED_SHARE * self.classifier.n_texts

    def coder(self, reject_weak: bool = False, min_confidence: float = 0) -> Coder:
        return Coder(
            classifier=self.classifier,
            subcluster_themes=tuple(self.codeframe.theme_of(len(self.classifier.sums)).tolist()),
            multi=self.multi,
            takers=self.codeframe.takers,
            rules=rules_of(self.codeframe),
            learnt=self.learnt,
            awaiting_review=tuple(theme.id for theme in self.codeframe.themes if theme.awaits_review and self.learnt),
            reject_weak=reject_weak,
            min_confidence=min_confidence,
            earlier_steps=self.earlier_steps,
        )

    def with_decisions(self, decisions: Decisions) -> "Model":
        """Take other decisions, and learn afresh if they teach something else."""
        model = replace(self, decisions=decisions, kept=self.kept.only(decisions.keys))
        is_as_released = self.earlier_steps and not self.earlier_steps.are_votes
        if is_as_released or decisions.lesson == self.decisions.lesson:
            return model
        return model.relearnt()

    def with_classifier(self, classifier: Classifier) -> "Model":
        """Take the classifier with more words or clusters. What was learnt says nothing of the new words."""
        n_features = len(classifier.vocabulary)
        return replace(
            self,
            classifier=classifier,
            kept=self.kept.widened(n_features),
            reference=self.reference.widened(n_features),
            learnt=self.learnt and self.learnt.widened(n_features),
            from_scores=self.from_scores
            and replace(self.from_scores, linear=self.from_scores.linear.widened(n_features)),
        )

    def with_texts_from(self, rows: Rows, keys: set[int] | None = None) -> "Model":
        """Keep the word counts of those of these rows that have the `keys`: by default, of the labels and the seeds."""
        lacking = (self.decisions.keys if keys is None else keys) - set(self.kept.keys.tolist())
        if not lacking:
            return self
        return replace(self, kept=KeptTexts.joined([self.kept, rows.kept_texts(lacking, self.coder())]))

    def relearnt(self) -> "Model":
        """Fit the learnt layer afresh. Nothing of the one before it is used."""
        if len(self.kept):
            log.debug("Learning from the labels")
        model = replace(self, learnt=None)
        if not (self.decisions.sample or self.decisions.all_llm_labels):
            model = replace(model, reference=self.reference.only(()))
        model = replace(model, decisions=replace(model.decisions, is_model_set_aside=False), grade=None)
        if can_be_graded(model.decisions, model.kept):
            without = replace(model, decisions=replace(model.decisions, is_model_set_aside=True))._with_layer()
            model = replace(model, grade=grade(without.decisions, without.kept, without.coder()))
            if model.grade and model.grade.is_worse:
                return replace(without, grade=model.grade)
        return model._with_layer()

    def _with_layer(self) -> "Model":
        return replace(self, learnt=learn(self.decisions, self.kept, self.reference, self.guides, self.coder()))
