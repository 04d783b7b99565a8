"""Random sequences of edits, labels, samples, added files, undoing and reopening, through all three doors at once."""

import copy
import os
import random
from dataclasses import dataclass, field, replace

import pytest
from doors import App, Command, Python, names_by_row, view_of_tables, view_of_themes
from msgspec import structs
from synthetic import GARDEN, SUBJECTS

from textshoal import TextshoalError
from textshoal.app import actions
from textshoal.study import estimates, model, project_models
from textshoal.themes import edits

pytestmark = pytest.mark.filterwarnings("ignore::textshoal.TextshoalWarning")
WORDS = [word for words in SUBJECTS.values() for word in words]
N_SEEDS, N_STEPS = int(os.environ.get("TEXTSHOAL_SEQUENCES", 2)), 16
SAMPLE_ROWS = 60


def noisy_texts(rng, count, subjects):
    """Sentences on one subject each, with a stray word, so that no model is right about all of them."""

    def sentence():
        return " ".join([*rng.sample(rng.choice(subjects), 3), rng.choice(WORDS)])

    return [". ".join(sentence() for _ in range(rng.choice([1, 1, 2]))) for _ in range(count)]


@dataclass
class Expected:
    """What the person has decided, as they would remember it."""

    texts: list
    names: dict = field(default_factory=dict)  # by id
    descriptions: dict = field(default_factory=dict)
    labels: dict = field(default_factory=dict)  # each row's ids
    coded_for: set | None = None  # the themes that a sample of the present rows may speak for
    has_had_a_sample: bool = False
    has_counts_from_before_a_new_subject: bool = False  # a model that was opened from its file cannot count again


class Sequence:
    def __init__(self, folder, seed, multi):
        self.rng, self.multi, self.history, self.n_names = random.Random(seed), multi, [], 0
        texts = noisy_texts(self.rng, 220, list(SUBJECTS.values()))
        texts += texts[:10]
        self.expected = Expected(texts)
        self.app = App(folder / "app", texts, n_clusters=5, multi=multi)
        self.python = Python(folder, texts, n_clusters=5, multi=multi)
        self.command = Command(folder, texts, "-k", 5, *(["--multi"] if multi else []))
        self.doors = [self.app, self.python, self.command]

    @property
    def names(self):
        return {one.cluster: one.name for one in self.python.model.clusters_}

    def everywhere(self, operation, *arguments):
        for door in self.doors:
            getattr(door, operation)(*arguments)

    def new_name(self):
        self.n_names += 1
        return f"Ours {self.n_names}"

    def table(self):
        return [{"name": row["name"], "keywords": row["keywords"]} for row in self.python.model.codeframe_]

    def take_step(self, name):
        if name != "undo":
            self.history.append(copy.deepcopy(self.expected))
            self.everywhere("mark")
        before = set(self.names)
        getattr(self, name)()
        if self.expected.coded_for and name != "undo":
            self.expected.coded_for &= before

    # The operations

    def undo(self):
        if self.history:
            self.expected = self.history.pop()
            self.everywhere("undo")

    def reopen(self):
        self.everywhere("reopen")

    def rename(self):
        theme = self.rng.choice(list(self.names))
        self.expected.names[theme] = self.new_name()
        self.everywhere("rename", theme, self.expected.names[theme])

    def describe(self):
        theme = self.rng.choice(list(self.names))
        self.expected.descriptions[theme] = [self.new_name()]
        table = [{"name": row["name"], "description": row["description"]} for row in self.python.model.codeframe_]
        for row, one in zip(table, self.python.model.clusters_, strict=True):
            row["description"] = self.expected.descriptions[theme][0] if one.cluster == theme else one.description
        self.everywhere("take_codeframe", table)

    def set_keyword(self):
        table = self.table()
        self.rng.choice(table)["keywords"] = self.rng.sample(WORDS, self.rng.choice([0, 1, 2]))
        self.everywhere("take_codeframe", table)

    def add_theme(self):
        word = self.rng.choice(WORDS)
        row = self.rng.choice(
            [{"name": self.new_name(), "keywords": [word]}, {"name": f"{word} {self.new_name()}", "keywords": []}]
        )
        self.everywhere("take_codeframe", [*self.table(), row])
        self.expected.names[max(self.names)] = row["name"]

    def end_a_theme(self):
        if len(self.names) > 3:
            table, ended = self.table(), self.rng.randrange(len(self.names))
            theme = list(self.names)[ended]
            self.everywhere("take_codeframe", table[:ended] + table[ended + 1 :], True)
            labels = self.expected.labels
            self.expected.labels = {row: own - {theme} for row, own in labels.items() if own != {theme}}

    def merge(self):
        if len(self.names) > 3:
            themes = self.rng.sample(list(self.names), 2)
            self.everywhere("merge", themes)
            self.absorb(*themes)

    def absorb(self, heir, other):
        expected = self.expected
        expected.labels = {row: {heir if one == other else one for one in own} for row, own in expected.labels.items()}
        expected.descriptions[heir] = expected.descriptions.get(heir, []) + expected.descriptions.get(other, [])
        if expected.coded_for is not None:  # merging may undo a split
            expected.coded_for.add(heir)

    def drop(self):
        if len(self.names) > 3:
            theme = self.rng.choice(list(self.names))
            self.everywhere("drop", theme)
            self.expected.labels = {row: own - {theme} for row, own in self.expected.labels.items()}

    def split(self):
        theme = self.rng.choice(list(self.names))
        try:
            copy.copy(self.python.model).split(theme)
        except TextshoalError:  # a theme of one keyword has no parts
            return
        self.everywhere("split", theme)
        part, rows = max(self.names), names_by_row(self.python.model, self.expected.texts)
        for row, own in self.expected.labels.items():
            if theme in own and self.names[part] in rows[row]:
                self.expected.labels[row] = own - {theme} | {part}
        if self.expected.coded_for and any({theme, part} & self.expected.labels[row] for row in self.sample_rows()):
            self.expected.coded_for.discard(theme)
        elif self.expected.coded_for and theme in self.expected.coded_for:
            self.expected.coded_for = None  # no sampled row had the theme, so the sample speaks for both parts

    def cut(self):
        if len(self.names) > 3:
            before = set(self.names)
            self.everywhere("cut", len(before) - 1)
            (gone,) = before - set(self.names)
            self.absorb(self.python.model._study.codeframe.heirs[gone], gone)

    def correct(self):
        rows = self.rng.sample(range(len(self.expected.texts)), 6)
        themes = self.rng.sample(list(self.names), self.rng.choice([0, 1, 1, 2] if self.multi else [0, 1, 1]))
        self.label({row: set(themes) for row in rows}, is_random=False)

    def sample_rows(self):
        return [row for row in self.app.step.work.sample if row in self.expected.labels]

    def code_a_sample(self):
        if not self.app.step.work.sample:
            self.app.do(actions.Draw(SAMPLE_ROWS))
        ids, rows = list(self.names), self.app.step.work.sample
        # The person goes by a text's first word, and uses every theme.
        labels = {
            row: {ids[WORDS.index(word) // 7 % len(ids)]}
            if (word := self.expected.texts[row].split()[0]) in WORDS
            else set()
            for row in rows
        }
        labels |= {row: {theme} for row, theme in zip(rows, ids, strict=False)}
        self.label(labels, is_random=True)
        self.expected.coded_for, self.expected.has_had_a_sample = set(ids), True

    def label(self, labels, is_random):
        texts, names = self.expected.texts, self.names
        by_text = {texts[row]: own for row, own in labels.items()}
        given = {row: [names[theme] for theme in by_text[texts[row]]] for row in labels}
        self.everywhere("label", texts, given, is_random)
        self.expected.has_counts_from_before_a_new_subject = False
        self.expected.labels |= {row: by_text[text] for row, text in enumerate(texts) if text in by_text}

    def add_file(self):
        texts = noisy_texts(self.rng, 40, [*SUBJECTS.values(), GARDEN, GARDEN, GARDEN])
        self.everywhere("add_file", texts)
        self.expected.texts += texts
        self.expected.coded_for = set()
        if self.python.model.new_clusters_ and self.python.model._study.earlier.rows is None:
            self.expected.has_counts_from_before_a_new_subject = True

    # The checks

    def check_that_all_agree(self):
        texts, screen = self.expected.texts, self.app.view()
        assert screen.sizes == {name: sum(name in row for row in screen.rows) for name in screen.sizes}, "agree"
        assert view_of_tables(*map(self.app.downloaded_table, ("assignments", "clusters"))) == screen, "agree"
        assert self.command.view(texts) == screen, "agree"
        saved = self.app.downloaded_model()
        assert view_of_themes(names_by_row(saved, texts), [vars(one) for one in saved.clusters_]) == screen, "agree"
        python, model = self.python.view(texts), self.python.model
        assert python.rows == screen.rows, "agree"
        if hasattr(model, "labels_"):
            assert model.labels_.tolist() == model.predict(texts)[-len(model.labels_) :].tolist(), "agree"
        if model.clusters_[0].size_is_current and not self.expected.has_counts_from_before_a_new_subject:
            assert python.sizes == screen.sizes, "agree"

    def check_that_decisions_are_intact(self):
        themes, rows = {one["cluster"]: one for one in self.app.overview["fit"]["themes"]}, self.app.view().rows
        for theme, one in themes.items():
            assert one["name"] == self.expected.names.get(theme, one["name"]), "intact"
            assert set(one["description"].splitlines()) == set(self.expected.descriptions.get(theme, [])), "intact"
        for row, own in self.expected.labels.items():
            assert rows[row] == {themes[theme]["name"] for theme in own}, "intact"

    def check_that_an_opposite_leaves_no_trace(self):
        texts, names, word = self.expected.texts, self.names, self.rng.choice(WORDS)
        theme, other = self.rng.sample(list(names), 2)
        rows = self.rng.sample(range(len(texts)), 5)

        def taught(model, theme):
            return model.set_params(label_kind="picked").partial_fit(texts, dict.fromkeys(rows, names[theme]))

        def result(model):
            themes = [replace(one, examples=[], keywords=[], suggested=False) for one in model.clusters_]
            return themes, names_by_row(model, texts), model.assign(texts).confidence.tolist()

        def fresh():
            return copy.copy(self.python.model)

        table, before = self.table(), result(self.python.model)
        with_a_keyword = [table[0] | {"keywords": [*table[0]["keywords"], word]}, *table[1:]]
        assert result(fresh().rename({theme: "Another"}).rename({theme: names[theme]})) == before, "trace"
        assert result(fresh().set_codeframe(with_a_keyword).set_codeframe(table)) == before, "trace"
        assert result(fresh().set_codeframe([*table, {"name": "New", "keywords": word}]).drop("New")) == before, "trace"
        assert result(taught(taught(fresh(), other), theme)) == result(taught(fresh(), theme)), "trace"
        if len(self.python.model._study.codeframe[theme].subclusters) > 1:
            parted = fresh().split(theme)
            assert result(parted.merge([theme, parted.clusters_[-1].cluster])) == before, "trace"

    def check_that_no_estimate_is_stale(self):
        screen, ids = self.app.view().estimates, {name: theme for theme, name in self.names.items()}
        for name, (status, *figures) in self.python.view(self.expected.texts).estimates.items():
            if status == "current":
                assert (status, *figures) == screen[name], "stale"
                assert self.expected.coded_for is None or ids[name] in self.expected.coded_for, "stale"
            elif status == "carried":
                assert figures[2:] == [None] * 2, "stale"
                assert screen[name][0] != status or (status, *figures) == screen[name], "stale"
            else:
                assert figures == [None] * 4, "stale"
                assert bool(status) == self.expected.has_had_a_sample, "stale"
        # A correction that has not been learnt from yet changes the counts, too.
        self.app.mark()
        self.app.do(actions.Correct(rows=[0], themes=[]))
        assert "current" not in {status for status, *_ in self.app.view().estimates.values()}, "stale"
        self.app.undo()

    def run(self, steps):
        for name in steps:
            self.take_step(name)
            self.check_that_all_agree()
            self.check_that_decisions_are_intact()
            self.check_that_no_estimate_is_stale()
            self.check_that_an_opposite_leaves_no_trace()


OPERATIONS = """undo reopen rename describe set_keyword add_theme end_a_theme merge drop split cut correct correct
    code_a_sample code_a_sample add_file""".split()


@pytest.mark.parametrize("multi", [False, True])
@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_every_figure_is_true_after_every_step(tmp_path, seed, multi):
    steps = random.Random(f"{seed} {multi}").sample(OPERATIONS, N_STEPS)
    print(steps)
    Sequence(tmp_path, seed, multi).run(steps)


def forget_what_was_learnt(patch):
    patch.setattr(project_models, "_has_learnt_the_same", lambda *_: True)


def lose_descriptions_in_a_merge(patch):
    merged = edits._merged
    patch.setattr(edits, "_merged", lambda themes: structs.replace(merged(themes), description=""))


def learn_only_once(patch):
    relearnt = model.Model.relearnt
    patch.setattr(model.Model, "relearnt", lambda own: own if own.learnt else relearnt(own))


def trust_any_saved_estimate(patch):
    patch.setattr(estimates.Estimates, "are_for", lambda *_: True)


@pytest.mark.parametrize(
    ("plant", "steps", "check"),
    [
        (forget_what_was_learnt, ["correct", "reopen"], "agree"),
        (lose_descriptions_in_a_merge, ["describe"] * 4 + ["merge"] * 2, "intact"),
        (learn_only_once, ["rename"], "trace"),
        (trust_any_saved_estimate, ["code_a_sample", "reopen", "set_keyword", "set_keyword"], "stale"),
    ],
)
def test_each_check_finds_a_planted_bug(tmp_path, monkeypatch, plant, steps, check):
    sequence = Sequence(tmp_path, 0, multi=False)
    plant(monkeypatch)
    checks = {
        "agree": sequence.check_that_all_agree,
        "intact": sequence.check_that_decisions_are_intact,
        "trace": sequence.check_that_an_opposite_leaves_no_trace,
        "stale": sequence.check_that_no_estimate_is_stale,
    }
    for name in steps:
        sequence.take_step(name)
    with pytest.raises(AssertionError, match=check):
        checks[check]()
