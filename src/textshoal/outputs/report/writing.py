"""From a delivery to report.html."""

import os
import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from markupsafe import Markup

from textshoal.discovery.settings import DEFAULTS, saved_parameters
from textshoal.findings import sentences
from textshoal.outputs.report.evidence import as_json
from textshoal.outputs.report.page import marked, page_values
from textshoal.outputs.report.script_data import script_data
from textshoal.outputs.results import Delivery, Results
from textshoal.tables.lengths import clipped
from textshoal.version import VERSION

SCRIPTS = ("dom", "question", "query", "figures", "map", "saving", "search", "themes", "main")  # each after its imports
_SHOWN_OTHERWISE = ("method", "n_clusters", "language", "embed", "embed_model", "random_state", "draw")


def write_report(path: Path, delivery: Delivery) -> None:
    """Write one page for all the questions. They share its room for texts."""
    environment, n_questions = _environment(), len(delivery.results)
    questions = []
    for place, results in enumerate(delivery.results):
        prefix = f"q{place + 1}-" if place else ""  # before each id
        data = script_data(results, delivery.evidence[place])
        values = page_values(results, n_questions) | {"settings": _settings(results), "prefix": prefix}
        values |= {"n_searchable": len(data["texts"]), "n_points": len(data["points"]), "is_survey": delivery.is_survey}
        body = environment.get_template("question.html.j2").render(values)
        questions.append(
            {"prefix": prefix, "title": results.corpus.title, "body": Markup(body), "data": Markup(as_json(data))}
        )
    page = environment.get_template("report.html.j2").generate(
        title=delivery.title,
        questions=questions,
        style=Markup(_asset("report.css")),
        script=Markup(_script()),
        plotly=Markup(files("plotly").joinpath("package_data/plotly.min.js").read_text(encoding="utf-8")),
    )
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.writelines(page)


@cache
def _environment() -> Environment:
    compiled = Path(__file__).with_name("__pycache__")  # compiling the templates is a twentieth of a short run
    environment = Environment(
        loader=PackageLoader(__package__),
        bytecode_cache=FileSystemBytecodeCache(str(compiled)) if os.access(compiled, os.W_OK) else None,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for name in ("number", "percent", "points", "signed", "day", "amount", "part_of"):
        environment.filters[name] = getattr(sentences, name)
    environment.filters |= {"clip": clipped, "marked": marked}
    environment.globals["version"] = VERSION
    return environment


def _script() -> str:
    """Join the modules into one script, since a page that is a single file can import nothing."""
    joined = "\n".join(_asset(f"scripts/{name}.js") for name in SCRIPTS)
    return re.sub(r"^import [^;]*;\n|^export ", "", joined, flags=re.MULTILINE)


def _asset(file: str) -> str:
    return files(__package__).joinpath(file).read_text(encoding="utf-8")


def _settings(results: Results) -> dict[str, Any]:
    model, parameters, layout = results.study.model, results.study.parameters, results.corpus.layout
    embedder = model.classifier.embedder
    settings = {
        "method": model.details.method,
        "clusters asked for": parameters["n_clusters"],
        "text column": ", ".join(layout.text),
        "languages": ", ".join(model.classifier.vocabulary.analyser.languages) or "not looked at",
        "embeddings": Path(embedder.model_name or "your own").name if embedder else "none",
        "seed": parameters["random_state"],
    }
    if layout.weight:
        settings["weight column"] = layout.weight
    if results.boilerplate:
        settings["boilerplate"] = results.boilerplate
    if model.details.selected:
        settings |= model.details.selected.settings
    for name, value in saved_parameters(parameters).items():
        if value != DEFAULTS[name] and name not in _SHOWN_OTHERWISE:
            settings[name.replace("_", " ")] = value
    return settings
