"""The themes that a fit is given, by a codeframe, by labels or by both, and how its clusters will follow them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from textshoal.discovery.discover import Lead
from textshoal.discovery.encoding import label_key
from textshoal.discovery.given_themes import ROUGH_METHOD, GivenThemes
from textshoal.discovery.methods.registry import DEFAULT_METHOD, all_methods
from textshoal.discovery.settings import MOST_CLUSTERS, Settings
from textshoal.errors import TextshoalError
from textshoal.study.estimates import ENOUGH_ROWS
from textshoal.study.given_labels import Answers, warn_of_lists
from textshoal.text.general import kind_of_name
from textshoal.themes.codeframe import quoted
from textshoal.themes.definitions import Definition
from textshoal.themes.labels import NO_THEME


@dataclass(frozen=True)
class Plan:
    """A plan lists the given themes. The first `n_seeded` of them each get the cluster of the same number.

    The others are left to the learnt layer. A random sample never shapes a cluster, since it could not then grade it.
    """

    themes: Sequence[Definition] = ()
    n_seeded: int = 0
    is_listed: bool = False  # the themes come from a codeframe
    is_guided: bool = False  # a few picked rows with one theme each, which the guided method follows best
    has_a_class_for_none: bool = False  # the guided method takes the rows with no theme as one more class
    labels_lead: bool = False  # the labelled rows start in their themes' clusters
    n_others: int | None = None  # themes to find beside the given ones; None for as many as suit
    is_draft: bool = False  # the default method finds all the themes, in texts whose words it can read

    @classmethod
    def of(
        cls, table: Sequence[Definition], answers: Answers | None, settings: Settings, awaits_a_sample: bool = False
    ) -> "Plan":
        """Make the plan. If it `awaits_a_sample`, a language model's random labels will teach the themes next."""
        if answers is None and not table:
            reads_words = not (settings.text.pretokenized or settings.text.keep_stop_words)
            return cls(is_draft=reads_words and settings.method.name == DEFAULT_METHOD)
        themes = _given_themes(table, answers)
        uses = answers.uses if answers else {}
        has_a_sample = bool(answers and answers.random_rows)
        is_guided = not (table or settings.multi or has_a_sample)
        k = settings.n_clusters
        if not themes or (is_guided and len(themes) == 1 and k is None and NO_THEME not in uses):
            raise TextshoalError(
                f"Every label is {themes[0].name if themes else NO_THEME!r}; use a second name too, or give "
                "`n_clusters` to find other themes beside it."
            )
        if len(themes) > (k or MOST_CLUSTERS):
            raise TextshoalError(
                f"The {'codeframe holds' if table else 'labels hold'} {len(themes)} names, more than the "
                f"{k or MOST_CLUSTERS} clusters allowed; raise `n_clusters` or use fewer names."
            )

        def is_seeded(theme: Definition) -> bool:
            # A label does not say which clause it is for, so with several themes a text it cannot lead a cluster.
            is_learnt = (
                has_a_sample
                or awaits_a_sample
                or (settings.multi and uses.get(label_key(theme.name), 0) >= ENOUGH_ROWS)
            )
            return not is_learnt

        n_others = None if table else 0
        return cls(
            themes=sorted(themes, key=lambda theme: not is_seeded(theme)),
            n_seeded=sum(map(is_seeded, themes)),
            is_listed=bool(table),
            is_guided=is_guided,
            has_a_class_for_none=is_guided and NO_THEME in uses,
            labels_lead=answers is not None and not (settings.multi or has_a_sample or awaits_a_sample),
            n_others=n_others if k is None else k - len(themes),
        )

    @property
    def ids(self) -> dict[str, int]:
        """Return each name's number, by its key. That is the theme's id until the themes' sizes are known."""
        return {label_key(theme.name): number for number, theme in enumerate(self.themes)}

    @property
    def lead(self) -> Lead:
        names = [theme.name for theme in self.themes[: self.n_seeded]]
        if self.has_a_class_for_none:
            names.append(NO_THEME)
        if self.is_guided or not names:
            return Lead(names, is_draft=self.is_draft)
        given = GivenThemes(self.n_seeded, None if self.has_learnt_themes else self.n_others)
        return Lead(names, given, kinds=sorted(set(filter(None, map(kind_of_name, names)))))

    @property
    def has_learnt_themes(self) -> bool:
        return self.n_seeded < len(self.themes)

    def settings(self, settings: Settings) -> Settings:
        """Return the settings to find the clusters with."""
        if self.has_a_class_for_none and settings.n_clusters:
            return replace(settings, n_clusters=settings.n_clusters + 1)
        if not self.has_learnt_themes:
            return settings
        n_clusters = settings.n_clusters if self.n_others else None
        method = ROUGH_METHOD if self.n_others == 0 else all_methods()[DEFAULT_METHOD]
        return replace(settings, method=method, method_settings=method.settings({}), n_clusters=n_clusters)


def _given_themes(table: Sequence[Definition], answers: Answers | None) -> Sequence[Definition]:
    listed = {label_key(theme.name) for theme in table}
    unlisted = [name for name in answers.names if label_key(name) not in listed] if answers else []
    if table and unlisted:
        subject = f"The label {quoted(unlisted)} is" if len(unlisted) == 1 else f"The labels {quoted(unlisted)} are"
        remedy = "add or correct each"
        if any(separator in name for name in unlisted for separator in "|;"):
            remedy += ", or give `multi` if a label lists several"
        raise TextshoalError(f"{subject} not in the codeframe; {remedy}.")
    warn_of_lists(unlisted)
    return table or [Definition(name) for name in unlisted]
