"""A project as plain data, for the page."""

from dataclasses import asdict
from importlib.util import find_spec
from typing import Any

import numpy as np

from textshoal.app.project import Project
from textshoal.app.step import LEAST_SAMPLE, Step
from textshoal.findings.findings import Findings
from textshoal.findings.sentences import describe_change, differences
from textshoal.study.teaching import followers
from textshoal.themes.results import Cluster

MOST_LISTED = 30


def overview(project: Project) -> dict[str, Any]:
    with project.lock:  # so that a job that has ended is seen with its result
        job = project.job
        head, step = project.latest()
        doing = job and {name: getattr(job, name) for name in ("label", "progress", "error", "is_running")}
    state = step.state
    return {
        "revision": head.revision,
        "undo": head.undo,
        "redo": head.redo,
        "job": doing,
        "files": [one.name for one in state.files],
        "setup": state.setup,
        "first_codeframe": state.first_codeframe and state.first_codeframe.name,
        "messages": state.messages,
        "can_embed": find_spec("onnxruntime") is not None,
        "fit": _fit(step) if step.study_if_run else None,
    }


def findings(step: Step) -> dict[str, Any]:
    found = step.analysed.findings
    changes = None
    if found._timeline:
        changes = [asdict(one) | {"text": describe_change(one)} for one in found.changes[:MOST_LISTED]]
    return {
        "summary": found.summary,
        "impacts": found.scores and found.scores.worst_first,
        "changes": changes,
        "timeline": _timeline(found, step.study.codeframe.ids.tolist()),
        "differences": {
            column: differences(found.segments, column)[:MOST_LISTED] for column in step.analysed.variables.by
        },
        "sentiment": sorted(found.theme_sentiment.items(), key=lambda entry: entry[1]),
        "tones": list(found.theme_tones.items()),
    }


def _timeline(found: Findings, ids: list[int]) -> dict[str, Any] | None:
    """Return the shares by period of the themes that changed. A period with too few texts has none."""
    timeline = found._timeline
    if not timeline:
        return None
    shares = timeline.counts / timeline.totals.clip(1e-9)[:, None]
    shares[timeline.is_thin] = np.nan
    changed = {one.cluster: shares[:, ids.index(one.cluster)].tolist() for one in found.changes[:MOST_LISTED]}
    return {"periods": timeline.periods, "shares": changed}


def _fit(step: Step) -> dict[str, Any]:
    study, state, codings = step.study, step.state, step.codings
    return {
        "n_rows": len(step.table),
        "base": study.base,
        "n_without": int((~codings.has_a_theme).sum()),
        "n_silent": int((~codings.is_counted).sum()),
        "themes": [_theme(step, one) for one in study.themes],
        "group_sizes": study.group_sizes.tolist(),
        "segments": {column: one.names for column, one in step.table.segments.items()},
        "n_coded": int(codings.is_labelled.sum()),
        "n_unlearnt": len(study.model.decisions.pending),
        "n_moved": len(state.moved_from),
        "sample": {
            "size": len(state.sample),
            "next": len(step.coded_sample),
            "least": LEAST_SAMPLE,
            "again": len(step.to_code_again),
        },
    }


def _theme(step: Step, one: Cluster) -> dict[str, Any]:
    study = step.study
    estimate = study.estimates.by_theme.get(one.cluster) if study.estimates else None
    return vars(one) | {
        "rules": study.codeframe[one.cluster].keywords,
        "is_new": one.cluster in step.state.new,
        "is_outside": estimate is not None and not estimate.holds(one.size),
        "tones": None if step.tones is None else step.analysed.findings.theme_tones.get(one.cluster),
        "n_following": len(followers(study, one.cluster)),
    }
