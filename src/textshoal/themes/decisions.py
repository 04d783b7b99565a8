"""All that people have decided about one question's texts. Everything else in a study is derived."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b

from msgspec import msgpack, structs

from textshoal.themes.codeframe import Codeframe
from textshoal.themes.labels import Label, LabelIndex, superseded

LEAST_MODEL_SAMPLE = 50  # rows; fewer teach as corrections do, but are too few to set every theme's count by


@dataclass(frozen=True)
class Decisions:
    """The decisions are the codeframe and the labels, as they stand. They do not record how they were reached."""

    codeframe: Codeframe
    labels: tuple[Label, ...] = ()
    sample_source: int | None = None  # the fingerprint of the rows that the latest random sample was drawn from
    llm_source: int | None = None  # the same, for the latest random rows that a language model read
    is_model_set_aside: bool = False  # its labels are kept but unused, since the sample shows that they are poor

    @cached_property
    def by_people(self) -> list[Label]:
        return [label for label in self.labels if label.giver == "person"]

    @cached_property
    def taught(self) -> list[Label]:
        """Return people's labels that teach."""
        return [label for label in self.by_people if not label.is_pending]

    @cached_property
    def all_llm_labels(self) -> list[Label]:
        return [label for label in self.labels if label.giver == "llm"]

    @cached_property
    def used_llm_labels(self) -> list[Label]:
        """Return a language model's labels, unless they are set aside."""
        return [] if self.is_model_set_aside else self.all_llm_labels

    @cached_property
    def llm_label_by_key(self) -> dict[int, Label]:
        return {label.key: label for label in self.all_llm_labels}

    @cached_property
    def model_sample(self) -> list[Label]:
        """Return a language model's labels on random rows. They never give an interval alone."""
        sample = [label for label in self.used_llm_labels if self.llm_source and label.drawn_from == self.llm_source]
        return sample if len(sample) >= LEAST_MODEL_SAMPLE else []

    @cached_property
    def teaching(self) -> list[Label]:
        """Return all the labels that teach: people's, and a language model's on the other texts."""
        keys = {label.key for label in self.taught}
        return [*self.taught, *(label for label in self.used_llm_labels if label.key not in keys)]

    @property
    def teaching_sample(self) -> list[Label]:
        """Return the random labels that say how common each theme is: a person's, or for want of those a model's."""
        return self.sample or self.model_sample

    @cached_property
    def pending(self) -> list[Label]:
        return [label for label in self.labels if label.is_pending]

    @cached_property
    def sample(self) -> list[Label]:
        """Return the labels of the latest random sample. Earlier samples only teach."""
        if self.sample_source is None:
            return []
        return [label for label in self.taught if label.drawn_from == self.sample_source]

    @cached_property
    def index(self) -> LabelIndex:
        return LabelIndex.of([*self.by_people, *self.used_llm_labels])

    @cached_property
    def taught_index(self) -> LabelIndex:
        return LabelIndex.of(self.teaching)

    @cached_property
    def keys(self) -> set[int]:
        """Return the keys of all the texts that teach, or will."""
        keys = {label.key for label in self.labels}
        for theme in self.codeframe.themes:
            keys.update(theme.seeds)
            if theme.name_seed is not None:
                keys.add(theme.name_seed)
        return keys

    @cached_property
    def lesson(self) -> str:
        """Return a fingerprint of what the learnt layer is fitted from."""
        themes = [(one.id, one.subclusters, sorted(one.keywords), sorted(one.seeds)) for one in self.codeframe.themes]
        labels = [(label.key, label.themes) for label in self.taught]
        sample = [(label.key, label.weight, label.unasked) for label in self.sample]
        read = [(one.key, one.themes, one.drawn_from == self.llm_source, one.unasked) for one in self.all_llm_labels]
        return _fingerprint([themes, self.codeframe.takers, labels, sample, read])

    @cached_property
    def state(self) -> str:
        """Return a fingerprint of all that bears on a count or an estimate. Names and groups do not."""
        pending = [(label.key, label.themes, label.drawn_from) for label in self.pending]
        awaiting = [theme.id for theme in self.codeframe.themes if theme.awaits_review]
        return _fingerprint([self.lesson, pending, awaiting, [label.undivided for label in self.sample]])

    def with_codeframe(self, codeframe: Codeframe) -> "Decisions":
        return replace(self, codeframe=codeframe)

    def with_pending(self, labels: Sequence[Label]) -> "Decisions":
        """Add labels that hold at once, but teach only later."""
        pending = {label.key: label for label in self.pending}
        pending |= {label.key: structs.replace(label, is_pending=True) for label in labels}
        return replace(self, labels=(*self.taught, *self.all_llm_labels, *(pending[key] for key in sorted(pending))))

    def with_taught(self, labels: Sequence[Label]) -> "Decisions":
        """Add labels that teach, in the place of any others on their texts."""
        keys = {label.key for label in labels}
        pending = [label for label in self.pending if label.key not in keys]
        sample_source = next((one.drawn_from for one in labels if one.drawn_from is not None), self.sample_source)
        taught = superseded(self.taught, labels)
        return replace(self, labels=(*taught, *self.all_llm_labels, *pending), sample_source=sample_source)

    def with_model_labels(self, labels: Sequence[Label]) -> "Decisions":
        """Add a language model's labels, in the place of any others of its own on their texts."""
        llm_source = next((one.drawn_from for one in labels if one.drawn_from is not None), self.llm_source)
        by_model = superseded(self.all_llm_labels, labels)
        return replace(self, labels=(*self.taught, *by_model, *self.pending), llm_source=llm_source)

    def all_taught(self) -> "Decisions":
        """Let the pending labels teach. Those of a check are too few to take the sample's place."""
        return self.with_taught([structs.replace(label, is_pending=False, drawn_from=None) for label in self.pending])


def _fingerprint(value: object) -> str:
    return blake2b(msgpack.encode(value), digest_size=8).hexdigest()
