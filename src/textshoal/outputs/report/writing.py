"""From coded parts to report.html."""

from functools import partial, reduce
from operator import add
from pathlib import Path
from typing import Any

from textshoal.discovery.settings import DEFAULTS, saved_parameters
from textshoal.outputs.report.evidence import gather_evidence
from textshoal.outputs.report.layout import cluster_centres, theme_distances
from textshoal.outputs.report.page import Heading, write_report
from textshoal.study.analysing import Analysed
from textshoal.study.corpus import Corpus
from textshoal.study.pipeline import Coded
from textshoal.themes.drawing import first_rows


def report(
    path: Path, corpus: Corpus, coded: Coded, analysed: Analysed, parameters: dict[str, Any], boilerplate: str
) -> None:
    model, layout = coded.model, corpus.layout
    centres = corpus.workers.call_aside(
        partial(cluster_centres, theme_distances(model.codeframe), model.codeframe.groups)
    )
    how = {"centres": centres, "keep_texts": parameters["keep_texts"], "n_rows": corpus.n_rows}
    how |= {"classifier": model.classifier, "theme_of": model.codeframe.theme_of}
    parts = coded.batches, coded.encoded, coded.codings, first_rows(corpus.workers, coded.batches)
    evidence = reduce(add, corpus.workers.fetch(gather_evidence, *parts, **how))
    others, embedder = len(corpus.sources) - 1, model.classifier.embedder
    title = Path(corpus.sources[0].name).name + (f" and {others} more file{'s' * (others > 1)}" if others else "")
    settings = {
        "method": model.details.method,
        "clusters asked for": parameters["n_clusters"],
        "text column": ", ".join(layout.text),
        "languages": ", ".join(model.classifier.vocabulary.analyser.languages) or "not looked at",
        "embeddings": Path(embedder.model_name or "your own").name if embedder else "none",
        "seed": parameters["random_state"],
        **({"weight column": layout.weight} if layout.weight else {}),
        **({"boilerplate": boilerplate} if boilerplate else {}),
        **(model.details.selected.settings if model.details.selected else {}),
    }
    shown = ("method", "n_clusters", "language", "embed", "embed_model", "random_state", "draw")
    changed = {name: value for name, value in saved_parameters(parameters).items() if value != DEFAULTS[name]}
    settings |= {name.replace("_", " "): value for name, value in changed.items() if name not in shown}
    heading = Heading(title, settings, corpus.n_rows, parameters["keep_texts"], parameters["reject_weak"])
    write_report(path, model, centres, evidence, heading, analysed.findings, analysed.questions)
