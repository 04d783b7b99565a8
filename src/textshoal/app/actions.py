"""What a user can do to a project. Each action takes one snapshot to the next."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta, Struct

from textshoal.app.browsing import Filter, select_rows
from textshoal.app.uploads import read_corpus, request_for
from textshoal.app.work import Texts, Work
from textshoal.discovery.embedder import choose_embedder
from textshoal.discovery.encoding import NO_THEME, label_key
from textshoal.discovery.settings import DEFAULTS, Settings
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import note
from textshoal.runtime.workers import Workers
from textshoal.study import pipeline
from textshoal.study.correcting import learn_again, moved_rows, revise
from textshoal.study.project_file import Store, key_of
from textshoal.study.project_state import Setup, State, Upload
from textshoal.themes import edits
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.definitions import Definition, definition_of, read_codeframe
from textshoal.themes.drawing import draw_rows

LEAST_SAMPLE = 50  # coded rows; fewer teach, but are too few to set every theme's count by
MOST_LISTED_MOVES = 20_000
Name = Annotated[str, Meta(max_length=200)]
Prose = Annotated[str, Meta(max_length=5000)]


@dataclass(frozen=True)
class Snapshot:
    """`base` is the work as the model last learnt it; without one, the next snapshot keeps that of the last."""

    state: State
    base: Work | None = None
    blobs: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Context:
    store: Store
    state: State
    base: Work | None  # with the edits, but without the unlearnt corrections
    work: Work | None

    @property
    def fitted(self) -> Work:
        if self.work is None:
            raise TextshoalError("This project has no themes yet; run it first.")
        return self.work


class Action(Struct, tag_field="action", tag=str.lower, frozen=True, forbid_unknown_fields=True):
    is_slow: ClassVar[bool] = False  # so it runs in the background

    def label(self) -> str:
        return type(self).__name__

    def apply(self, context: Context) -> Snapshot:
        raise NotImplementedError


class Configure(Action, frozen=True):
    """The columns and options. Those that the themes depend on can change only before a run."""

    setup: Setup

    def label(self) -> str:
        return "Choose columns"

    def apply(self, context: Context) -> Snapshot:
        state, old = replace(context.state, setup=self.setup), context.state.setup
        fixed = ("text", "multi", "embed", "mask", "n_clusters", "reading")
        if state.model and any(getattr(old, name) != getattr(self.setup, name) for name in fixed):
            raise TextshoalError("That would change the themes; start another project from this file instead.")
        if state.model:
            read_corpus(context.store.blob, state)  # refuses a column that cannot be read
        return Snapshot(state if old and old.weight == self.setup.weight else _without_estimates(state))


class Run(Action, frozen=True):
    is_slow = True

    def label(self) -> str:
        return "Find the themes"

    def apply(self, context: Context) -> Snapshot:
        if context.work or not (setup := context.state.setup):
            raise TextshoalError("A project is run once, after its columns are chosen; start another to run afresh.")
        texts, embedder = (
            Texts(read_corpus(context.store.blob, context.state)),
            choose_embedder(setup.embed, None, None),
        )
        parameters = DEFAULTS | {name: getattr(setup, name) for name in ("multi", "embed", "mask")}
        parameters["n_clusters"] = "auto" if setup.n_clusters is None else setup.n_clusters
        settings = Settings.of(parameters, labelled=False, embedded=setup.embed)
        coded = pipeline.fit(Workers(), texts.corpus.batches, settings, embedder, [], labelled=False)
        texts.keep(coded)
        return Snapshot(context.state, Work(texts, coded.model, parameters, coded.codings[0]))


class _Edit(Action, frozen=True):
    def edit(self, frame: Codeframe) -> Codeframe:
        raise NotImplementedError

    def apply(self, context: Context) -> Snapshot:
        frame, base = self.edit(context.fitted.frame), context.base or context.fitted
        state = context.state.with_edits(frame)
        if not edits.moves_texts(context.fitted.frame, frame):
            return Snapshot(state)
        return Snapshot(state, base.with_frame(replace(frame, corrections=base.frame.corrections)).recoded())


class Describe(_Edit, frozen=True):
    """Whatever is left out stays as it is."""

    theme: int
    name: Name | None = None
    description: Prose | None = None
    keywords: Prose | None = None

    def label(self) -> str:
        return "Rename" if self.description is self.keywords is None else "Edit a theme"

    def edit(self, frame: Codeframe) -> Codeframe:
        theme = edits.cluster_id(frame, self.theme)
        if self.name is not None and (name := " ".join(self.name.split())) != frame.names[theme]:
            frame = edits.rename(frame, {theme: _unused(name, frame, theme)})
        own = frame.definitions.get(theme, Definition(frame.names[theme]))
        description = own.description if self.description is None else self.description.strip()
        keywords = own.keywords if self.keywords is None else definition_of({"keywords": self.keywords}).keywords
        if (changed := replace(own, description=description, keywords=keywords)) == own:
            return frame
        return frame.keeping_keywords(definitions=frame.definitions | {theme: changed})


class Merge(_Edit, frozen=True):
    themes: list[int]

    def edit(self, frame: Codeframe) -> Codeframe:
        return edits.merge(frame, self.themes)


class Drop(_Edit, frozen=True):
    themes: list[int]

    def edit(self, frame: Codeframe) -> Codeframe:
        return edits.drop(frame, self.themes)


class Split(_Edit, frozen=True):
    theme: int

    def edit(self, frame: Codeframe) -> Codeframe:
        return edits.split(frame, self.theme, 2)


class Cut(_Edit, frozen=True):
    n_clusters: int

    def label(self) -> str:
        return f"Make {self.n_clusters} themes"

    def edit(self, frame: Codeframe) -> Codeframe:
        return edits.cut(frame, self.n_clusters)


class Group(_Edit, frozen=True):
    themes: list[int]
    name: Annotated[str, Meta(pattern=r"\S", max_length=200)]

    def edit(self, frame: Codeframe) -> Codeframe:
        return frame.grouped_as({edits.cluster_id(frame, theme): self.name.strip() for theme in self.themes})


class _OnRows(Action, frozen=True, kw_only=True):
    """Some rows by number, or all that match a filter."""

    rows: list[int] | Filter

    def chosen(self, context: Context) -> list[int]:
        work = context.fitted
        rows = select_rows(work, context.state, self.rows).tolist() if isinstance(self.rows, Filter) else self.rows
        if not rows or not all(0 <= row < len(work.texts) for row in rows):
            raise TextshoalError("Choose one text or more first.")
        return rows


class Correct(_OnRows, frozen=True):
    """Exactly these `themes`, or else each row's own with some added or removed. The model learns later."""

    themes: list[int] | None = None
    add: list[int] = []
    remove: list[int] = []

    def label(self) -> str:
        return "Code texts"

    def apply(self, context: Context) -> Snapshot:
        frame, given = context.fitted.frame, context.state.unlearnt.copy()
        add = [edits.cluster_id(frame, theme) for theme in (self.add if self.themes is None else self.themes)]
        if len(add) > 1 and not frame.multi:
            raise TextshoalError("In this project a text has one theme; choose one.")
        rows, keeps = self.chosen(context), self.themes is None and (frame.multi or not add)
        for row, own in zip(rows, context.fitted.themes_of(rows), strict=True):
            given.pop(row, None)  # of copies that were coded differently, the last counts
            given[row] = [*dict.fromkeys([*(theme for theme in own if keeps and theme not in self.remove), *add])]
        placed = context.fitted.in_subclusters({row: given[row] for row in rows})
        return Snapshot(replace(context.state, unlearnt=given | placed))


class Learn(Action, frozen=True):
    is_slow = True

    def label(self) -> str:
        return "Learn from your coding"

    def apply(self, context: Context) -> Snapshot:
        if not context.fitted.codings.is_given.any():
            raise TextshoalError("There is nothing to learn from; code some texts first.")
        return _learnt(context, {}, {})


class Found(_OnRows, frozen=True):
    """A new theme, from these texts and those like them."""

    is_slow = True
    name: Name

    def label(self) -> str:
        return "Make a new theme"

    def apply(self, context: Context) -> Snapshot:
        work, rows = context.fitted, self.chosen(context)
        theme, name = work.frame.next_id, _unused(" ".join(self.name.split()), work.frame)
        given = {row: [*own * work.frame.multi, theme] for row, own in zip(rows, work.themes_of(rows), strict=True)}
        return _learnt(context, given, {theme: Definition(name)})


class Draw(Action, frozen=True):
    """More rows for the random sample."""

    n_rows: Annotated[int, Meta(ge=1, le=5000)]

    def label(self) -> str:
        return "Draw a sample"

    def apply(self, context: Context) -> Snapshot:
        work, settings = context.fitted, replace(context.fitted.settings, draw=len(context.state.sample) + self.n_rows)
        return Snapshot(replace(context.state, sample=[row for row, _ in draw_rows(Workers(), [work.units], settings)]))


class _WithFile(Action, frozen=True):
    is_slow = True
    name: str
    content: bytes

    def stored(self) -> tuple[Upload, dict[str, bytes]]:
        return Upload(self.name, key := key_of(self.content)), {key: self.content}


class Import(_WithFile, frozen=True):
    def label(self) -> str:
        return "Import a codeframe"

    def apply(self, context: Context) -> Snapshot:
        (upload, blobs), base = self.stored(), context.base or context.fitted
        with request_for(_reader(context.store, blobs), State([upload])) as request:
            codeframe = read_codeframe(Path(request.files[0]), self.name)
        return Snapshot(context.state, replace(base, model=revise(base.model, codeframe, base.settings)).recoded())


class Append(_WithFile, frozen=True):
    """Next month's file."""

    def label(self) -> str:
        return "Add a file"

    def apply(self, context: Context) -> Snapshot:
        (upload, blobs), work, state = self.stored(), context.fitted, context.state
        if twin := next((one.name for one in state.files if one.key == upload.key), None):
            raise TextshoalError(f"This is {twin} again, and would count its texts twice; choose another file.")
        if upload.name in (one.name for one in state.files):
            upload = replace(upload, name=f"{len(state.files) + 1} {upload.name}")
        base, state = context.base or work, replace(state, files=[*state.files, upload], sample=[], moved={})
        texts = Texts(read_corpus(_reader(context.store, blobs), state))
        added = texts.corpus.batches[0].take(np.arange(len(work.texts), len(texts)))
        if not added.texts:
            raise TextshoalError(f"{upload.name} has no rows; give a file with a text on each row.")
        model = pipeline.update(Workers(), [added], base.model, base.settings).model
        new = [*range(work.frame.next_id, model.codeframe.next_id)]
        note(f"Added {len(added.texts):,} texts, and found {len(new) or 'no'} new theme{'s' * (len(new) != 1)}.")
        model = replace(model, details=replace(model.details, update=None))
        after = replace(base, texts=texts, model=model).recoded()
        if n_moved := np.sum(moved_rows(work.codings, after.codings, theme_of=after.frame.theme_of) < len(work.texts)):
            note(f"The model has learnt from them, so {n_moved:,} of the earlier texts changed themes.")
        return Snapshot(replace(state, new=new), after, blobs)


PageAction = Configure | Run | Describe | Merge | Drop | Split | Cut | Group | Correct | Learn | Found | Draw


def _learnt(context: Context, given: dict[int, list[int]], new: dict[int, Definition]) -> Snapshot:
    """From all the coded rows. Those of the sample count as random, up to the first that was skipped."""
    work, base, sample = context.fitted, context.base or context.fitted, np.array(context.state.sample, np.int64)
    coded, is_random = np.flatnonzero(work.codings.is_given).tolist(), np.zeros(len(work.texts), bool)
    n_random = work.n_coded_of(context.state.sample) * (not new)
    is_random[sample[: n_random * (n_random >= LEAST_SAMPLE)]] = True
    if 0 < n_random < LEAST_SAMPLE:
        note(f"Intervals need at least {LEAST_SAMPLE} texts of the sample, and {n_random} are coded.")
    by_key = {
        work.texts.keys[row]: own for row, own in [*zip(coded, work.themes_of(coded), strict=True), *given.items()]
    }
    labels = [""] * len(work.texts)
    for row in [*coded, *given]:
        labels[row] = "|".join(map(str, by_key[work.texts.keys[row]])) or NO_THEME
    batch = replace(work.units, labels=labels, is_random=is_random, keys=work.texts.keys)
    before = pipeline.Coded(base.model, [batch], [base.texts.encoded(base.frame)], [base.codings])
    after = learn_again(Workers(), before, new, base.settings)
    learnt = replace(base, model=after.model).with_codings(after.codings[0])
    rows = moved_rows(work.codings, learnt.codings, theme_of=learnt.frame.theme_of)
    note(f"Learnt from {len(by_key):,} coded texts. Other texts that moved: {len(rows):,}.")
    moved = work.subclusters_of(rows[:MOST_LISTED_MOVES].tolist())
    return Snapshot(replace(context.state, unlearnt={}, moved=dict(zip(rows.tolist(), moved, strict=False))), learnt)


def _unused(name: str, frame: Codeframe, but: int = -1) -> str:
    if not name or label_key(name) == NO_THEME:
        raise TextshoalError("Give the theme a name.")
    if any(label_key(other) == label_key(name) for theme, other in frame.names.items() if theme != but):
        raise TextshoalError(f"Another theme is already called {name!r}; choose another name, or merge the two.")
    return name


def _without_estimates(state: State) -> State:
    return replace(state, edits=state.edits and replace(state.edits, estimates={}))


def _reader(store: Store, blobs: dict[str, bytes]) -> Callable[[str], bytes]:
    return lambda key: blobs[key] if key in blobs else store.blob(key)
