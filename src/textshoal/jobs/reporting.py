"""From scored parts to report.html."""

from functools import reduce
from operator import add
from pathlib import Path
from typing import Any

from textshoal.jobs.corpus import Corpus, Layout
from textshoal.model.clusterer import TextClusterer, saved_parameters
from textshoal.model.fit import Scored
from textshoal.model.parts import Batch, Counted
from textshoal.model.verdicts import Verdicts
from textshoal.report.evidence import Evidence, gather_evidence
from textshoal.report.layout import cluster_centres
from textshoal.report.page import Heading, write_report
from textshoal.tables.cells import Chunk, as_strings
from textshoal.tables.dates import days_of


def report(path: Path, corpus: Corpus, scored: Scored, model: TextClusterer) -> None:
    themes, layout, centres = scored.themes, corpus.layout, cluster_centres(scored.themes)
    chunks = corpus.chunks if layout.date or layout.by else [None] * len(corpus.chunks)
    how = {
        "layout": layout,
        "themes": themes,
        "centres": centres,
        "keep_texts": model.keep_texts,
        "n_rows": corpus.n_rows,
    }
    evidence = reduce(
        add, corpus.workers.fetch(_evidence, chunks, corpus.batches, scored.counted, scored.verdicts, **how)
    )
    others = len(corpus.sources) - 1
    title = Path(corpus.sources[0].name).name + (f" and {others} more file{'s' * (others > 1)}" if others else "")
    defaults, parameters = TextClusterer().get_params(), saved_parameters(model)
    settings = {
        "method": themes.findings["method"],
        "clusters asked for": model.n_clusters,
        "text column": ", ".join(layout.text),
        "languages": ", ".join(themes.vocabulary.analyser.languages) or "not looked at",
        "embeddings": Path(themes.embedder.model_name or "your own").name if themes.embedder else "none",
        "seed": model.random_state,
        **({"weight column": layout.weight} if layout.weight else {}),
        **themes.findings.get("selection", {}),
    }
    shown = ("method", "n_clusters", "language", "embed", "embed_model", "random_state")
    settings |= {
        name.replace("_", " "): value
        for name, value in parameters.items()
        if value != defaults[name] and name not in shown
    }
    write_report(
        path,
        themes,
        centres,
        evidence,
        Heading(title, settings, corpus.n_rows, model.keep_texts, model.reject_weak, layout.date, layout.by),
    )


def _evidence(
    chunk: Chunk, batch: Batch, counted: Counted, verdicts: Verdicts, *, layout: Layout, **how: Any
) -> Evidence:
    days = days_of(chunk.column(layout.date), layout.date_order) if layout.date else None
    segments = as_strings(chunk.column(layout.by)) if layout.by else None
    return gather_evidence(batch, counted, verdicts, days, segments, **how)
