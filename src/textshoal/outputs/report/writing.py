"""From the results to report.html."""

from functools import partial, reduce
from operator import add
from pathlib import Path
from typing import Any

from textshoal.discovery.settings import DEFAULTS, saved_parameters
from textshoal.outputs.report.evidence import gather_evidence
from textshoal.outputs.report.layout import cluster_centres, theme_distances
from textshoal.outputs.report.page import Heading, write_page
from textshoal.outputs.results import Results

_SHOWN_OTHERWISE = ("method", "n_clusters", "language", "embed", "embed_model", "random_state", "draw")


def write_report(path: Path, results: Results, boilerplate: str) -> None:
    """Write the report. `boilerplate` is the sentence on what was set aside, if anything was."""
    study, corpus = results.study, results.corpus
    groups = [theme.group for theme in study.codeframe.themes]
    distances = theme_distances(study.theme_sums, groups, study.model.classifier)
    centres = corpus.workers.call_aside(partial(cluster_centres, distances, groups))
    by_part = corpus.workers.fetch(
        gather_evidence,
        *study.parts,
        study.codings,
        study.rows_in_hand.first_rows,
        results.analysed.sentiments,
        classifier=study.model.classifier,
        theme_of=study.coder.theme_of,
        ids=study.codeframe.ids,
        centres=centres,
        privacy=study.privacy,
        n_rows=corpus.n_rows,
    )
    heading = Heading(_title(results), _settings(results, boilerplate), corpus.n_rows)
    write_page(path, study, centres, reduce(add, by_part), heading, results.analysed)


def _title(results: Results) -> str:
    first, *others = results.corpus.sources
    name = Path(first.name).name
    if not others:
        return name
    return f"{name} and 1 more file" if len(others) == 1 else f"{name} and {len(others)} more files"


def _settings(results: Results, boilerplate: str) -> dict[str, Any]:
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
    if boilerplate:
        settings["boilerplate"] = boilerplate
    if model.details.selected:
        settings |= model.details.selected.settings
    for name, value in saved_parameters(parameters).items():
        if value != DEFAULTS[name] and name not in _SHOWN_OTHERWISE:
            settings[name.replace("_", " ")] = value
    return settings
