"""The three doors, each driven by the same operations. A door's `view` is what it says of every row and theme."""

import copy
import csv
import io
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

import msgspec
from synthetic import read_csv, write_csv

from textshoal import TextClusterer, load
from textshoal.app import actions, browsing, exports, views
from textshoal.app.folder import Folder
from textshoal.cli.app import run
from textshoal.study.project_state import Setup

FIGURES = ("size_low", "size_high", "precision", "recall")


@dataclass
class View:
    rows: list  # each row's set of names
    sizes: dict  # by name
    estimates: dict  # by name: the status, then the figures


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def table_rows(table):
    return [
        list(table[0]),
        *([", ".join(cell) if isinstance(cell, list) else cell for cell in row.values()] for row in table),
    ]


def view_of_themes(rows, themes):
    estimates = {one["name"]: (one["estimate"], *(one[name] for name in FIGURES)) for one in themes}
    return View(rows, {one["name"]: one["size"] for one in themes}, estimates)


def view_of_tables(assignments, clusters):
    rows = [set(row.get("themes", row["cluster_name"]).split("|")) - {""} for row in assignments]
    themes = [
        {"name": row["name"], "size": int(row["size"]), "estimate": row.get("estimate", "")}
        | {name: float(row[name]) if row.get(name) else None for name in FIGURES}
        for row in clusters
    ]
    return view_of_themes(rows, themes)


def names_by_row(model, texts):
    rows = model.assign(texts)
    if not model.multi:
        return [{name} - {""} for name in rows.names]
    names = [set() for _ in texts]
    for one in rows.codings:
        names[one.row].add(one.cluster_name)
    return names


class App:
    """A project, without the server."""

    def __init__(self, folder, texts, codeframe=None, **setup):
        folder.mkdir(exist_ok=True)
        self.path, self.marks, self.n_steps = folder, [], 0
        self.name = Folder(folder).create([("in.csv", as_csv([["text"], *zip(texts)]))])
        self.reopen()
        self.do(actions.Configure(Setup(text=["text"], **setup)))
        if codeframe:
            self.take_codeframe(codeframe)
        self.do(actions.Run())

    def do(self, action):
        self.project.do(self.project.latest()[0].revision, action)
        job = self.project.job
        if job:
            job.thread.join()
            assert not job.error, job.error
        self.n_steps += 1
        return " ".join(self.overview["messages"])

    @property
    def step(self):
        return self.project.latest()[1]

    @property
    def overview(self):
        return msgspec.to_builtins(views.overview(self.project))

    @property
    def themes(self):
        return {one["name"]: one for one in self.overview["fit"]["themes"]}

    def rows(self, **wanted):
        return msgspec.to_builtins(browsing.page(self.step, browsing.Filter(**wanted), 0, 10**6).rows)

    def download(self, name):
        return exports.export(self.step, self.project.store.blob, name)

    def downloaded_table(self, name):
        content = zipfile.ZipFile(io.BytesIO(self.download("tables.zip"))).read(f"{name}.csv")
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))

    def downloaded_model(self):
        (self.path / "model.shoal").write_bytes(self.download("model.shoal"))
        return load(self.path / "model.shoal")

    def view(self):
        themes = self.overview["fit"]["themes"]
        names = {one["cluster"]: one["name"] for one in themes}
        rows = sorted(self.rows(), key=lambda one: one["row"])
        return view_of_themes([{names[theme] for theme in row["themes"]} for row in rows], themes)

    def code(self, labels):
        """Give rows their themes, by name, and learn nothing yet."""
        by_themes, ids = {}, {name: one["cluster"] for name, one in self.themes.items()}
        for row, names in labels.items():
            by_themes.setdefault(tuple(ids[name] for name in names), []).append(row)
        for themes, rows in by_themes.items():
            self.do(actions.Correct(rows=rows, themes=list(themes)))

    def mark(self):
        self.marks.append(self.n_steps)

    def undo(self):
        while self.n_steps > self.marks[-1]:
            self.project.move(self.project.latest()[0].revision, -1)
            self.n_steps -= 1
        self.marks.pop()

    def reopen(self):
        self.project = Folder(self.path).get(self.name)

    def rename(self, theme, name):
        self.do(actions.Describe(theme, name=name))

    def merge(self, themes):
        self.do(actions.Merge(themes))

    def drop(self, theme):
        self.do(actions.Drop([theme]))

    def split(self, theme):
        self.do(actions.Split(theme))

    def cut(self, n_themes):
        self.do(actions.Cut(n_themes))

    def take_codeframe(self, table, only=False):
        said = self.do(actions.Import("frame.csv", as_csv(table_rows(table)), only=only))
        for theme in self.step.study.codeframe.themes if self.step.is_run else ():
            if theme.awaits_review:
                self.do(actions.Admit(theme.id))
        return said

    def label(self, texts, labels, is_random):
        self.code(labels)
        self.do(actions.Learn())

    def add_file(self, texts):
        return self.do(actions.Append(f"{self.n_steps}.csv", as_csv([["text"], *zip(texts)])))


class Python:
    def __init__(self, folder, texts, **parameters):
        self.path, self.marks = folder / "python.shoal", []
        self.model = TextClusterer(**parameters).fit(texts)

    def view(self, texts):
        return view_of_themes(names_by_row(self.model, texts), [vars(one) for one in self.model.clusters_])

    def mark(self):
        self.marks.append(copy.copy(self.model))

    def undo(self):
        self.model = self.marks.pop()

    def reopen(self):
        self.model.save(self.path)
        self.model = load(self.path)

    def rename(self, theme, name):
        self.model.rename({theme: name})

    def merge(self, themes):
        self.model.merge(themes)

    def drop(self, theme):
        self.model.drop(theme)

    def split(self, theme):
        self.model.split(theme)

    def cut(self, n_themes):
        self.model.cut(n_themes)

    def take_codeframe(self, table, only=False):
        self.model.set_codeframe(table, only=only)

    def label(self, texts, labels, is_random):
        self.model.set_params(label_kind="random" if is_random else "picked").partial_fit(texts, labels)

    def add_file(self, texts):
        self.model.partial_fit(texts)


class Command:
    """Each command is given the model file that the last one wrote."""

    def __init__(self, folder, texts, *options):
        self.folder, self.marks, self.n_runs = folder, [], 0
        self.run("cluster", self.file([["text"], *zip(texts)]), *options)

    def file(self, rows):
        return write_csv(self.fresh("in.csv"), rows)

    def fresh(self, name):
        self.n_runs += 1
        return self.folder / f"{self.n_runs}-{name}"

    def run(self, *arguments):
        output = self.fresh("out")
        assert run([*map(str, arguments), "-q", "-o", str(output)]) == 0
        if arguments[0] != "assign":
            self.model = output if arguments[0] == "edit" else output / "model.shoal"
        if output.is_dir():
            Path(output, "report.html").unlink()
        return output

    def view(self, texts):
        output = self.run("assign", self.model, self.file([["text"], *zip(texts)]))
        view = view_of_tables(read_csv(output / "assignments.csv"), read_csv(output / "clusters.csv"))
        shutil.rmtree(output)
        return view

    def mark(self):
        self.marks.append(self.model)

    def undo(self):
        self.model = self.marks.pop()

    def reopen(self):
        """Every command opens the model afresh."""

    def rename(self, theme, name):
        self.run("edit", self.model, "--rename", f"{theme}={name}")

    def merge(self, themes):
        self.run("edit", self.model, "--merge", ",".join(map(str, themes)))

    def drop(self, theme):
        self.run("edit", self.model, "--drop", theme)

    def split(self, theme):
        self.run("edit", self.model, "--split", theme)

    def cut(self, n_themes):
        self.run("edit", self.model, "-k", n_themes)

    def take_codeframe(self, table, only=False):
        self.run("edit", self.model, "--codeframe", self.file(table_rows(table)), *(["--only"] if only else []))

    def label(self, texts, labels, is_random):
        cells = {row: "|".join(names) or "(none)" for row, names in labels.items()}
        file = self.file([["text", "label"], *([text, cells.get(row, "")] for row, text in enumerate(texts))])
        self.run("update", self.model, file, "--labels", "label", "--label-kind", "random" if is_random else "picked")

    def add_file(self, texts):
        self.run("update", self.model, self.file([["text"], *zip(texts)]))
