"""The rows of one input, in parts that stay with some workers."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial
from itertools import chain, pairwise

import numpy as np

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Batch, encode_batch, tokenise_batch
from textshoal.discovery.messages import as_units
from textshoal.discovery.scores import Scores
from textshoal.discovery.settings import Settings
from textshoal.runtime.ahead import Step
from textshoal.runtime.arrays import Array, mix_bits, offsets
from textshoal.runtime.memo import Memo
from textshoal.runtime.progress import log
from textshoal.runtime.workers import Handle, Workers
from textshoal.study.identities import Identities
from textshoal.text.analyser import Analyser
from textshoal.text.tokens import Text
from textshoal.text.vocabulary import Vocabulary
from textshoal.themes.deciding import Coder, decide
from textshoal.themes.kept_texts import KeptTexts
from textshoal.themes.labels import keys_of

MOST_KEPT_SCORES = 25_000_000  # 100 MB


class Rows:
    """Rows are texts with their weights. They remember how they were last cut into clauses, encoded and scored."""

    def __init__(
        self,
        workers: Workers,
        batches: list[Handle],
        identities: Identities | None = None,
        *,
        keeps_scores: bool = False,
    ) -> None:
        self.workers = workers
        self.batches = batches
        self.identities = identities
        self.keeps_scores = keeps_scores  # it makes edits quicker, and is only for a single part in memory
        self.memo = Memo()

    def __len__(self) -> int:
        return int(self._bounds[-1])

    @cached_property
    def _sizes_and_weights(self) -> list[tuple[int, Array | None]]:
        return list(self.workers.fetch(_size_and_weights, self.batches))

    @cached_property
    def _bounds(self) -> Array:
        return offsets(np.array([size for size, _ in self._sizes_and_weights]))

    @property
    def first_rows(self) -> list[int]:
        """Return the number of each part's first row, from 0."""
        return list(self._bounds[:-1].tolist())

    @property
    def is_weighted(self) -> bool:
        return any(weights is not None for _, weights in self._sizes_and_weights)

    @cached_property
    def weights(self) -> Array:
        return np.concatenate([np.ones(size) if own is None else own for size, own in self._sizes_and_weights])

    @cached_property
    def keys(self) -> Array:
        """Return each text's key. A fit asks for them beside its other work, so they are found one part at a time."""
        return np.concatenate(list(self.workers.aside().fetch(_keys, self.batches)))

    @property
    def are_blank(self) -> Array:
        return np.equal(self.keys, keys_of([""])[0])

    @cached_property
    def fingerprint(self) -> int:
        """Return a number that only the same texts, in the same order and with the same weights, will give."""
        placed = mix_bits(self.keys + np.arange(len(self), dtype=np.uint64))
        weighted = mix_bits(placed + self.weights.astype(np.float32).view(np.uint32))
        return int(weighted.sum() >> np.uint64(11)) + 1  # small enough for any reader of JSON

    def by_part(self, values: Array) -> list[Array]:
        """Divide an array with an entry for each row among the parts."""
        return [values[start:end] for start, end in pairwise(self._bounds.tolist())]

    def texts_at(self, rows: Sequence[int]) -> list[Text]:
        """Return the texts of these rows, which are in rising order."""
        is_wanted = np.zeros(len(self), bool)
        is_wanted[list(rows)] = True
        return list(chain.from_iterable(self.workers.fetch(_texts, self.batches, self.by_part(is_wanted))))

    def take(self, is_wanted: Array) -> "Rows":
        if is_wanted.all():
            return self
        batches = self.workers.keep(_some_rows, self.batches, self.by_part(is_wanted))
        return Rows(self.workers, batches, self.identities and self.identities[is_wanted])

    def units(self, blocks: Sequence[int] | None, multi: bool) -> list[Handle]:
        """Return the batches with these blocks of boilerplate set aside, and with their clauses if `multi`."""
        return self.memo.get(
            "units", (blocks, multi), lambda: self.workers.keep(as_units, self.batches, blocks=blocks, multi=multi)
        )

    def encoded(self, classifier: Classifier, multi: bool) -> list[Handle]:
        vocabulary = classifier.vocabulary

        def encode() -> list[Handle]:
            units = self.units(vocabulary.analyser.blocks, multi)
            return self.workers.keep(encode_batch, units, vocabulary=vocabulary, embedder=classifier.embedder)

        return self.memo.get("encoded", vocabulary, encode)

    def parts(self, coder: Coder) -> tuple[list[Handle], list[Handle]]:
        """Return each part's units, and the same encoded."""
        units = self.units(coder.classifier.vocabulary.analyser.blocks, coder.multi)
        return units, self.encoded(coder.classifier, coder.multi)

    def decided(self, coder: Coder) -> list[Handle]:
        """Return each part's codings before any label."""
        return self.memo.get("decided", coder, lambda: self.decided_once(coder))

    def decided_once(self, coder: Coder) -> list[Handle]:
        """Work out the same as `decided`, without remembering it."""
        parts = self.parts(coder)
        log.debug("Assigning")
        n_jobs = self.workers.n_jobs if len(self.batches) == 1 else 1
        scores: dict[int, Scores] | None = None
        if self.keeps_scores and len(self) * coder.classifier.n_clusters <= MOST_KEPT_SCORES:
            scores = self.memo.get("scores", coder.classifier, dict)
        workers = self.workers if coder.rules else self.workers.in_this_process()  # keywords are found in Python
        return workers.keep(decide, *parts, coder=coder, n_jobs=n_jobs, kept_scores=scores)

    def remember_encoded(self, vocabulary: Vocabulary, encoded: list[Handle]) -> None:
        self.memo.put("encoded", vocabulary, encoded)

    def remember_decided(self, coder: Coder, codings: list[Handle]) -> None:
        self.memo.put("decided", coder, codings)

    def kept_texts(self, keys: Collection[int], coder: Coder) -> KeptTexts:
        """Return the word counts of those of these texts that are among the rows."""
        wanted = np.array(sorted(keys), np.uint64)
        languages = coder.classifier.vocabulary.analyser.languages
        columns = self.by_part(self.keys), *self.parts(coder)
        parts = self.workers.fetch(KeptTexts.of, *columns, wanted=wanted, languages=languages)
        return KeptTexts.joined(list(parts))


def steps_of_a_fit(settings: Settings) -> list[Step]:
    """Return what a fit first does with each batch, if it finds no boilerplate."""
    blocks: list[int] | None = None if settings.reads_texts_whole else []
    analyser = Analyser(pretokenized=settings.text.pretokenized)
    return [partial(as_units, blocks=blocks, multi=settings.multi), partial(tokenise_batch, analyser=analyser)]


def steps_of_assigning(classifier: Classifier, multi: bool) -> list[Step]:
    """Return what `Rows.encoded` does with each batch. Embedding is too slow to be started on a guess."""
    steps = [partial(as_units, blocks=classifier.vocabulary.analyser.blocks, multi=multi)]
    if classifier.embedder:
        return [*steps]
    return [*steps, partial(encode_batch, vocabulary=classifier.vocabulary, embedder=None)]


def _size_and_weights(batch: Batch) -> tuple[int, Array | None]:
    return len(batch.texts), batch.weights


def _keys(batch: Batch) -> Array:
    return keys_of(batch.texts)


def _texts(batch: Batch, is_wanted: Array) -> list[Text]:
    return [batch.texts[row] for row in np.flatnonzero(is_wanted).tolist()]


def _some_rows(batch: Batch, is_wanted: Array) -> Batch:
    return batch.take(np.flatnonzero(is_wanted))
