"""A language model codes some texts: random ones first, and then those that our learner is least sure of."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.errors import RepliesNeededError, TextshoalError
from textshoal.llm import prompts
from textshoal.llm.desk import BYTES_PER_TOKEN, Desk, InFolder, Request
from textshoal.llm.replies import Answer, answers_in
from textshoal.runtime.arrays import Array
from textshoal.runtime.progress import note, warn
from textshoal.study.drawing import draw_rows, random_order
from textshoal.study.given_labels import Answers, labels_on
from textshoal.study.study import Study
from textshoal.study.teaching import taught_by_a_model
from textshoal.text.non_answers import EMPTY
from textshoal.text.tokens import as_string
from textshoal.themes.codeframe import Theme
from textshoal.themes.deciding import Coder
from textshoal.themes.labels import Label

BATCH_TEXTS = (100, 100, 25)  # in each attempt; a model that twice failed so many may manage fewer
RANDOM_SHARE = 0.4  # of the texts to read; they say how common each theme is
MOST_RANDOM_ROWS = 3000
DOUBTFUL_ROUNDS = 2
DOUBT_WIDTH = 0.15  # a score so far from its threshold is about a third as doubtful as one on it
MOST_READ = 100_000  # distinct texts


@dataclass(frozen=True)
class Cost:
    n_texts: int
    n_requests: int
    n_tokens: int


def cost_of(study: Study, n_texts: int | None) -> Cost:
    """Estimate what it takes to read so many more texts, or with None all of them."""
    rows = study.rows_in_hand
    n_unread = _count_unread(study)
    count = n_unread if n_texts is None else min(n_texts, n_unread)
    if count > MOST_READ:
        raise TextshoalError(f"{count:,} texts are over the {MOST_READ:,} that `llm_code` takes; give a number.")
    texts = [text[: prompts.LONGEST_TEXT] for _, text in draw_rows(rows, BATCH_TEXTS[0], 0)] or [""]
    n_characters = count * np.mean([len(text) for text in texts])
    n_requests = math.ceil(max(count / BATCH_TEXTS[0], n_characters / prompts.BATCH_CHARACTERS))
    frame = prompts.coding("", [], _subjects(_themes(study)), "", multi=True, tones=True).request.n_tokens
    n_bytes = count * np.mean([len(text.encode(errors="replace")) + 12 for text in texts])
    return Cost(count, n_requests, int(round(n_requests * frame + n_bytes / BYTES_PER_TOKEN, -2)))


def coded_by_a_model(study: Study, desk: Desk, n_texts: int | None, about: str, *, tones: bool) -> Study:
    """Have a language model read `n_texts` more distinct texts, or with None all, and learn from its labels."""
    if not study.privacy.keep_texts:
        raise TextshoalError("`llm_code` sends texts, which this model was told never to pass on; leave it out.")
    cost = cost_of(study, n_texts)
    if desk.server:
        texts = "masked texts" if study.privacy.mask else "texts"
        requests = "1 request" if cost.n_requests == 1 else f"{cost.n_requests:,} requests"
        note(
            f"Sending to {desk.server.host}: the themes and {cost.n_texts:,} {texts}, in about {requests} "
            f"and {cost.n_tokens:,} tokens."
        )
    n_batches = math.ceil(cost.n_texts / BATCH_TEXTS[0])
    reads_all = cost.n_texts == _count_unread(study)
    n_random = cost.n_texts if reads_all else min(math.ceil(RANDOM_SHARE * n_batches) * BATCH_TEXTS[0], cost.n_texts)
    labels = dict(study.model.decisions.llm_label_by_key)
    first_rows, n_as_random = _random_rows(study, labels, n_random, cost.n_texts)
    n_first = len(set(study.rows_in_hand.keys[first_rows].tolist()) - labels.keys())
    n_rounds = 1 + min(math.ceil((cost.n_texts - n_first) / BATCH_TEXTS[0]), DOUBTFUL_ROUNDS)
    n_non_answers = study.flags["non_answer"]

    reader = _Reader(desk, about, tones, n_rounds, labels, set())
    study = reader.read(study, first_rows, n_as_random, number=1)
    for number in range(DOUBTFUL_ROUNDS):
        n_left = cost.n_texts - len(reader.asked)
        n_now = min(math.ceil(n_left / (DOUBTFUL_ROUNDS - number) / BATCH_TEXTS[0]) * BATCH_TEXTS[0], n_left)
        if n_now > 0 and not desk.is_stopped:
            study = reader.read(
                study, _doubtful_rows(study, {*reader.labels, *reader.asked}, n_now), 0, number=number + 2
            )

    n_missed = len(reader.asked - reader.labels.keys())
    cause = desk.failure or "gave no usable answer"
    if reader.asked and n_missed == len(reader.asked):
        raise TextshoalError(f"The language model {cause}, so it has coded no text; {desk.remedy}.")
    if n_missed:
        warn(f"The language model {cause} for {n_missed:,} of {len(reader.asked):,} texts; our learner codes those.")
    n_themed = n_non_answers - study.flags["non_answer"]
    if n_themed > 0:
        note(f"Rows that were non-answers, but now have a theme and count in the base: {n_themed:,}.")
    return study


def with_labels_from_elsewhere(study: Study, answers: Answers) -> Study:
    """Teach the study what a language model gave to some random rows of those in hand."""
    known = answers.known_in(study.codeframe, "model-coded labels")
    labels = answers.as_labels(study.rows_in_hand, known, study.privacy)
    named = {theme for label in labels for theme in label.themes}
    return taught_by_a_model(study, _as_a_models(labels, study, {theme.id for theme in _themes(study)} | named))


@dataclass
class _Reader:
    """A reader keeps what a language model has been asked, and has answered, through the rounds."""

    desk: Desk
    about: str
    tones: bool
    n_rounds: int
    labels: dict[int, Label]  # by the texts' keys
    asked: set[int]

    def read(self, study: Study, rows: Sequence[int], n_random: int, *, number: int) -> Study:
        """Read those of these rows that are unread, and teach them all. The first `n_random` are a random sample."""
        in_hand, themes = study.rows_in_hand, _themes(study)
        key_of = dict(zip(rows, in_hand.keys[list(rows)].tolist(), strict=True))
        first_rows = {key: row for row, key in reversed(key_of.items()) if key not in self.labels}
        wanted = set(first_rows.values())
        unread = [row for row in rows if row in wanted]
        self.asked.update(first_rows)
        text_of = dict(zip(sorted(unread), map(as_string, in_hand.texts_at(sorted(unread))), strict=True))
        answers = self._ask({row: study.privacy.shown(text_of[row]) or "" for row in unread}, study, number)

        given = {row: [themes[place].id for place, _ in own] for row, own in answers.items()}
        tones = {row: {themes[at].id: tone for at, tone in own if tone is not None} for row, own in answers.items()}
        labels = labels_on(in_hand, given, study.privacy, tones=tones)
        self.labels |= {one.key: one for one in _as_a_models(labels, study, {theme.id for theme in themes})}
        placed = []
        for at, row in enumerate(rows):
            if key_of[row] in self.labels and (at < n_random or row in wanted):
                drawn_from = in_hand.fingerprint if at < n_random else None
                weight = float(in_hand.weights[row])
                placed.append(structs.replace(self.labels[key_of[row]], row=row, drawn_from=drawn_from, weight=weight))
        return taught_by_a_model(study, placed) if placed else study

    def _ask(self, texts: Mapping[int, str], study: Study, number: int) -> dict[int, Answer]:
        """Get an answer for each row's text, and ask again for those that a reply lacks."""
        subjects, multi = _subjects(_themes(study)), study.model.multi
        names = [subject.shown for subject in subjects]
        answers: dict[int, Answer] = {}
        unanswered: list[tuple[Request, list[int]]] = []
        for attempt, most in enumerate(BATCH_TEXTS):
            rows = [row for row in texts if row not in answers]
            runs = [rows[run.start : run.stop] for run in prompts.batches([texts[row] for row in rows], most)]
            asked = []
            for at, run in enumerate(runs, 1):
                stem = f"code-{number}-again-{attempt}-{at:03}" if attempt else f"code-{number}-{at:03}"
                own = [texts[row] for row in run]
                asked.append(prompts.coding(stem, own, subjects, self.about, multi=multi, tones=self.tones))
            try:
                replies = self.desk.replies([one.request for one in asked])
            except RepliesNeededError:
                if attempt:
                    warn(f"The replies so far lack a usable answer for {len(rows):,} texts, so a new prompt has those.")
                if self.n_rounds > 1 and isinstance(self.desk.archive, InFolder):
                    note(f"This is round {number} of {self.n_rounds}. Each round's replies choose the next texts.")
                raise
            for run, one, reply in zip(runs, asked, replies, strict=True):
                if reply is None:
                    unanswered.append((one.request, run))
                found = answers_in(reply or "", one.texts, names)
                for row, key in zip(run, one.texts, strict=True):
                    if key in found:
                        answers[row] = found[key] if multi else found[key][:1]
        for request, run in unanswered:
            if any(row in answers for row in run):
                self.desk.pass_over(request)
        return answers


def _count_unread(study: Study) -> int:
    """Count the distinct texts in hand that no language model has coded."""
    read = np.array(list(study.model.decisions.llm_label_by_key), np.uint64)
    return len(np.setdiff1d(study.rows_in_hand.keys, read))


def _themes(study: Study) -> list[Theme]:
    """Return the themes that a language model may give: not mere suggestions, nor that of the non-answers."""
    return [one for one in study.codeframe.themes if not one.is_suggested and one.takes != ("non_answer",)]


def _subjects(themes: Sequence[Theme]) -> list[prompts.Subject]:
    subjects = []
    for theme in themes:
        keywords = f"Always for: {', '.join(theme.keywords)}." if theme.keywords else ""
        subjects.append(prompts.Subject(theme.name, f"{theme.description or theme.llm_description} {keywords}".strip()))
    return subjects


def _as_a_models(labels: Sequence[Label], study: Study, asked: set[int]) -> list[Label]:
    unasked = tuple(theme for theme in study.codeframe.names if theme not in asked)
    return [structs.replace(label, giver="llm", unasked=unasked) for label in labels]


def _random_rows(study: Study, read: Mapping[int, Label], n_texts: int, most: int) -> tuple[list[int], int]:
    """Take the person's sample and then other random rows, up to `n_texts` unread texts, or for the sample `most`.

    Also return how many of them are to count as a random sample.
    """
    rows, decisions = study.rows_in_hand, study.model.decisions
    sample = sorted(label.row for label in decisions.sample) if decisions.sample_source == rows.fingerprint else []
    drawn = random_order(rows, study.settings.seed, set(sample))
    chosen, new = [], set[int]()
    for at, row in enumerate([*sample, *drawn]):
        key = int(rows.keys[row])
        if key not in read and key not in new:
            if len(new) >= (most if at < len(sample) else n_texts):
                break
            new.add(key)
        chosen.append(row)
    return chosen, min(len(chosen), max(MOST_RANDOM_ROWS, len(sample)))


def _doubtful_rows(study: Study, read: set[int], n_texts: int) -> list[int]:
    """Return a row of each of the unread texts on which our learner is likely to make the most mistakes."""
    rows = study.rows_in_hand
    doubts = np.concatenate(list(rows.workers.fetch(_doubts, *study.parts, coder=study.coder)))
    keys, firsts, text_of = np.unique(rows.keys, return_index=True, return_inverse=True)
    totals = np.bincount(text_of, doubts * rows.weights)
    settled = np.array([*read, *study.model.decisions.index.by_key], np.uint64)
    candidates = np.flatnonzero(~np.isin(keys, settled) & (doubts[firsts] >= 0))
    return list(firsts[candidates[np.argsort(-totals[candidates], kind="stable")[:n_texts]]].tolist())


def _doubts(batch: Batch, units: Encoded, *, coder: Coder) -> Array:
    """Rate each text by how many of its themes' scores lie near their thresholds. A blank one gets -1."""
    learnt, parts = coder.learnt, [np.empty(0)]
    for _, _, block in coder.blocks(units, batch.starts):
        doubts = np.ones(len(block))
        if learnt and len(block):
            margins = np.maximum.reduceat(learnt.scores(block), block.starts[:-1]) - learnt.thresholds
            if not coder.multi:  # a theme must also beat the best of the others
                margins -= np.sort(margins, axis=1)[:, -2:].clip(0).mean(axis=1, keepdims=True)
            doubts = np.exp(-np.abs(margins) / DOUBT_WIDTH).sum(axis=1)
        else:
            np.minimum.at(doubts, block.votes.row, 1 - block.votes.confidence.astype(np.float64))
        parts.append(np.where(block.flags == EMPTY, -1, doubts))
    return np.concatenate(parts)
