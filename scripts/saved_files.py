"""Save a model, a survey's model and an app project in the present formats, with their answers, for the tests' data.

Run it only while those formats are unreleased. The files of a released format must never change.
"""

import json
import shutil
import sys
import tempfile
import warnings
from pathlib import Path

from textshoal import Survey, TextClusterer
from textshoal.app.actions import coding, themes
from textshoal.study import project_file
from textshoal.study.model_file.headers import FORMAT_VERSION

TESTS = Path(__file__).parents[1] / "tests"
sys.path.insert(0, str(TESTS))

from doors import App  # noqa: E402
from synthetic import SURVEY_COLUMNS, planted, survey_rows  # noqa: E402


def save(name: str, answers: object) -> None:
    (TESTS / "data" / f"{name}.json").write_text(json.dumps(answers), encoding="utf-8")


def save_model() -> None:
    texts, subjects = planted(16)
    model = TextClusterer(multi=True, label_kind="random").fit(texts, dict(enumerate(subjects[:60])))
    added = [{"name": "Tax", "keywords": "vat"}, {"name": "Theft", "examples": ["my wallet was stolen"]}]
    model.set_codeframe([*model.codeframe_, *added])
    model.save(TESTS / "data" / f"format-{FORMAT_VERSION}.shoal")
    later = planted(6, seed=9)[0]
    clusters = [[one.cluster, one.name, one.size, one.examples] for one in model.clusters_]
    answers = {"clusters": clusters, "texts": later, "labels": model.predict(later).tolist()}
    save(f"format-{FORMAT_VERSION}", answers | {"next_id": len(clusters)})


def save_survey() -> None:
    table = dict(zip(SURVEY_COLUMNS, map(list, zip(*survey_rows(90), strict=True)), strict=True))
    table = {name: [str(cell) for cell in cells] for name, cells in table.items()}
    options = {"same_themes": [["liked", "disliked"]], "id": "id", "wave": "wave", "weight": "weight"}
    survey = Survey(["liked", "disliked"], TextClusterer(5, multi=True), **options).fit(table)
    survey.save(TESTS / "data" / f"format-{FORMAT_VERSION}-survey.shoal")
    frames = {name: survey.to_frame(name).to_dict("list") for name in ("respondents", "banner")}
    save(f"format-{FORMAT_VERSION}-survey", {"table": table, **frames})


def save_project(folder: Path) -> None:
    texts, subjects = planted(16)
    app = App(folder, texts, n_clusters=5)
    steps = [app.view().sizes]
    cards = [row for row, subject in enumerate(subjects) if subject == "card"]
    for action in (
        themes.Describe(0, name="Ours", keywords="vat"),
        themes.Merge([1, 2]),
        coding.Found(rows=cards[:7], name="Fraud"),
        coding.Draw(60),
        coding.Correct(rows=[0, 1, 2], themes=[0]),
    ):
        app.do(action)
        steps.append(app.view().sizes)
    name = f"project-{project_file.FORMAT_VERSION}"
    shutil.copy(app.project.store.path, TESTS / "data" / f"{name}{project_file.SUFFIX}")
    save(name, steps)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    save_model()
    save_survey()
    with tempfile.TemporaryDirectory() as scratch:
        save_project(Path(scratch))
