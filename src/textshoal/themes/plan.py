"""The themes that a fit is given, by a codeframe, by labels or by both, and the way that it will follow them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import NO_THEME, Batch, label_key
from textshoal.discovery.settings import MOST_CLUSTERS, Settings
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.text.privacy import masked_names
from textshoal.themes.codeframe import Codeframe, Estimate
from textshoal.themes.codings import Coder
from textshoal.themes.corrections import Corrections
from textshoal.themes.definitions import Definition
from textshoal.themes.labels import Labels
from textshoal.themes.rules import Rules


@dataclass(frozen=True)
class Plan:
    """Cluster i is theme i."""

    themes: Sequence[Definition] = ()
    labels: Labels = field(default_factory=Labels)
    is_listed: bool = False  # the themes come from a codeframe
    is_guided: bool = False  # a few picked rows with one theme each, which the guided method follows best
    n_others: int | None = None  # themes to find beside these; None for as many as suit

    @classmethod
    def of(cls, codeframe: Sequence[Definition], labels: Labels | None, settings: Settings) -> "Plan":
        if labels is None and not codeframe:
            return cls()
        listed, k = {label_key(one.name) for one in codeframe}, settings.n_clusters
        unlisted = [name for name in labels.names if label_key(name) not in listed] if labels else []
        if codeframe and unlisted:
            several = ", or give `multi` if it lists several" * any(mark in unlisted[0] for mark in "|;")
            raise TextshoalError(
                f"The label {unlisted[0][:80]!r} is not in the codeframe; add it or correct it{several}."
            )
        if labels:
            labels.check(unlisted)
        themes, labels = codeframe or [*map(Definition, unlisted)], labels or Labels()
        is_guided = not (codeframe or settings.multi or labels.n_random)
        if not themes or (is_guided and len(themes) == 1 and k is None and not labels.has_none):
            raise TextshoalError(
                f"Every label is {themes[0].name if themes else NO_THEME!r}; use a second name too, or give "
                "`n_clusters` to find other themes beside it."
            )
        if len(themes) > (k or MOST_CLUSTERS):
            raise TextshoalError(
                f"The {'codeframe holds' if codeframe else 'labels hold'} {len(themes)} names, more than the "
                f"{k or MOST_CLUSTERS} clusters allowed; raise `n_clusters` or use fewer names."
            )
        return cls(themes, labels, bool(codeframe), is_guided, k - len(themes) if k else None if codeframe else 0)

    @property
    def ids(self) -> dict[str, int]:
        return {label_key(one.name): at for at, one in enumerate(self.themes)} | {NO_THEME: -1} if self.themes else {}

    @property
    def classes(self) -> list[str]:
        """For the guided method, the rows with no theme are one more class."""
        return [one.name for one in self.themes] + [NO_THEME] * (self.is_guided and self.labels.has_none)

    @property
    def n_hidden(self) -> int:
        return len(self.classes) - len(self.themes)

    @property
    def rules(self) -> Rules:
        keywords = {at: one.keywords for at, one in enumerate(self.themes) if one.keywords}
        return Rules(keywords, self.labels.corrections(self.ids), self.ids)

    def coder(self, classifier: Classifier, settings: Settings) -> Coder:
        """Until the themes' sizes are known, their ids are their clusters' numbers."""
        theme_of = np.where(self.shown(classifier.n_clusters)[classifier.cluster_of], classifier.cluster_of, -1)
        suggested = frozenset(range(len(self.themes), classifier.n_clusters) if self.is_listed else ())
        return Coder(classifier, theme_of, settings.multi, settings.reject_weak, self.rules, suggested)

    def completed(
        self, frame: Codeframe, corrections: Corrections, estimates: list[Estimate], multi: bool
    ) -> Codeframe:
        """With what people decided, under the themes' final ids."""
        ids = [*frame.definitions]
        suggested = frozenset(frame.names.keys() - ids if self.is_listed else ())
        decided = {"corrections": corrections, "estimates": dict(zip(ids, estimates, strict=False))}
        return frame.keeping_keywords(multi=multi, is_listed=self.is_listed, suggested=suggested, **decided)

    def shown(self, n_clusters: int) -> Array:
        """Which clusters are themes. The others hold the texts that have none."""
        clusters = np.arange(n_clusters)
        return (clusters < len(self.themes)) | ((clusters >= len(self.classes)) & (self.n_others != 0))

    def stored(self, settings: Settings) -> list[Definition]:
        names = [one.name for one in self.themes]
        names = masked_names(names) if settings.text.mask else names
        kept = (one.as_stored(settings.keep_texts, settings.text.mask) for one in self.themes)
        return [replace(one, name=name) for one, name in zip(kept, names, strict=True)]


def seed_batch(seeds: dict[str, list[str]], n_dimensions: int) -> Batch:
    """Texts that stand for the themes of these names. With embeddings of the user's own, they get zeros."""
    labels, texts = zip(*((name, text) for name, own in seeds.items() for text in own), strict=True)
    return Batch(texts, labels, None, np.zeros((len(texts), n_dimensions), np.float32) if n_dimensions else None)
