"""From coded parts to report.html."""

from functools import reduce
from operator import add
from pathlib import Path
from typing import Any

from textshoal.coding.codings import Codings
from textshoal.fitting.settings import DEFAULTS, saved_parameters
from textshoal.jobs.corpus import Corpus, Layout
from textshoal.model.pipeline import Coded
from textshoal.report.evidence import Evidence, gather_evidence
from textshoal.report.layout import cluster_centres
from textshoal.report.page import Heading, write_report
from textshoal.scoring.encoding import Batch, Encoded
from textshoal.tables.cells import Chunk, as_strings
from textshoal.tables.dates import days_of


def report(path: Path, corpus: Corpus, coded: Coded, parameters: dict[str, Any], boilerplate: str) -> None:
    model, layout, centres = coded.model, corpus.layout, cluster_centres(coded.model.codeframe)
    chunks, keep_texts = (
        corpus.chunks if layout.date or layout.by else [None] * len(corpus.chunks),
        parameters["keep_texts"],
    )
    how = {"layout": layout, "centres": centres, "keep_texts": keep_texts, "n_rows": corpus.n_rows}
    how |= {"classifier": model.classifier, "theme_of": model.codeframe.theme_of}
    evidence = reduce(add, corpus.workers.fetch(_evidence, chunks, coded.batches, coded.encoded, coded.codings, **how))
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
    heading = Heading(title, settings, corpus.n_rows, keep_texts, parameters["reject_weak"], layout.date, layout.by)
    write_report(path, model, centres, evidence, heading)


def _evidence(
    chunk: Chunk, batch: Batch, encoded: Encoded, codings: Codings, *, layout: Layout, **how: Any
) -> Evidence:
    days = days_of(chunk.column(layout.date), layout.date_order) if layout.date else None
    segments = as_strings(chunk.column(layout.by)) if layout.by else None
    return gather_evidence(batch, encoded, codings, days, segments, **how)
