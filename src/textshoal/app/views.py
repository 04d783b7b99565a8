"""A project as plain data, for the page."""

from dataclasses import asdict
from importlib.util import find_spec
from typing import Any

import numpy as np

from textshoal.app.actions import LEAST_SAMPLE, Context
from textshoal.app.project import Project
from textshoal.app.work import Work
from textshoal.findings.sentences import describe_change, differences

MOST_LISTED = 30


def overview(project: Project) -> dict[str, Any]:
    with project.lock:  # so that a job that has ended is seen with its result
        job, (head, context) = project.job, project.latest()
        doing = job and {name: getattr(job, name) for name in ("label", "progress", "error", "is_running")}
    return {
        "revision": head.revision,
        "undo": head.undo,
        "redo": head.redo,
        "job": doing,
        "files": [one.name for one in context.state.files],
        "setup": context.state.setup,
        "messages": context.state.messages,
        "can_embed": find_spec("onnxruntime") is not None,
        "fit": context.work and _fit(context, context.work),
    }


def findings(work: Work) -> dict[str, Any]:
    found, questions = work.findings, work.texts.corpus.layout.questions
    scores, timeline, places = (
        found.scores,
        found._timeline,
        {theme: at for at, theme in enumerate(work.frame.ids.tolist())},
    )
    changed = [*dict.fromkeys(one.cluster for one in found.changes[:MOST_LISTED])]
    return {
        "summary": found.summary,
        "impacts": scores and scores.worst_first,
        "changes": timeline and [asdict(one) | {"text": describe_change(one)} for one in found.changes[:MOST_LISTED]],
        "timeline": timeline
        and {
            "periods": timeline.periods,
            "shares": {
                theme: np.where(
                    timeline.is_thin, np.nan, timeline.counts[:, places[theme]] / timeline.totals.clip(1e-9)
                ).tolist()
                for theme in changed
            },
        },
        "differences": {column: differences(found.segments, column)[:MOST_LISTED] for column in questions.by},
        "sentiment": sorted(found.theme_sentiment.items(), key=lambda entry: entry[1]),
    }


def _fit(context: Context, work: Work) -> dict[str, Any]:
    frame, state, is_given = work.frame, context.state, work.codings.is_given
    rules = {theme: one.keywords for theme, one in frame.definitions.items()}
    themes = [
        vars(one) | {"examples": [], "rules": rules.get(one.cluster, []), "is_new": one.cluster in state.new}
        for one in work.model.clusters
    ]
    return {
        "n_rows": len(work.texts),
        "base": frame.base,
        "n_without": len(work.texts) - len(np.unique(work.pairs.row)),
        "n_silent": int((~work.codings.is_counted).sum()),
        "themes": themes,
        "group_sizes": frame.group_sizes.tolist(),
        "segments": {column: names for column, (names, _) in work.texts.segments.items()},
        "n_coded": int(is_given.sum()),
        "n_unlearnt": len(state.unlearnt),
        "n_moved": len(state.moved),
        "sample": {"size": len(state.sample), "next": work.n_coded_of(state.sample), "least": LEAST_SAMPLE},
    }
