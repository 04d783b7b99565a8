"""Filling the report's template."""

import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from textshoal.analysis import breakdowns
from textshoal.common.arrays import Array
from textshoal.model.model import Cluster, Model
from textshoal.report.evidence import Evidence, clipped
from textshoal.report.layout import text_positions
from textshoal.text.non_answers import FLAGS
from textshoal.version import VERSION

# Plotly takes 5 MB. These budgets keep the whole file under 15.
TEXT_BYTES = 4_000_000
EXAMPLE_CHARACTERS = 400_000
MOST_DETAILED = 500
SEGMENT_ROWS = 60
COLOURS = (
    "#1f6fb2",
    "#d9730d",
    "#2a8a5b",
    "#c2384f",
    "#7b56b5",
    "#8a6236",
    "#c94fa3",
    "#0f8f9e",
    "#7d8a12",
    "#5b6b7c",
    "#b8930a",
    "#3d4bc4",
)
_SET_ASIDE = {
    "empty": "were blank",
    "non_answer": "were non-answers, such as “n/a” or “don’t know”",
    "no_known_words": "had only common or unknown words",
}


@dataclass(frozen=True)
class Heading:
    """What the report says about the run."""

    title: str
    settings: dict[str, Any]
    n_rows: int  # in this run; after an update the model counts more
    keep_texts: bool
    reject_weak: bool
    date_column: str | None = None
    segment_column: str | None = None


def write_report(path: Path, model: Model, centres: Array, evidence: Evidence, heading: Heading) -> None:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": _number, "percent": _percent, "clip": clipped}
    frame, update = model.codeframe, model.details.update
    timeline = breakdowns.timeline(evidence.by_day, frame.ids)
    data = _script_data(model, centres, evidence, timeline, heading.keep_texts)
    flags, order = model.flags, np.lexsort(np.array([_rank(one)[::-1] for one in model.clusters]).T)
    reasons = _SET_ASIDE | ({"weak": "fitted no theme well"} if heading.reject_weak else {})
    if frame.multi:  # those are in the base
        del reasons["no_known_words"]
    page = environment.get_template("report.html.j2").render(
        heading=heading,
        model=model,
        frame=frame,
        ranked=[model.clusters[at] for at in order],
        mixed={one.cluster for one in model.clusters if one.mixed},
        largest=max(one.share for one in model.clusters) or 1,
        detailed=set(frame.ids[order[:MOST_DETAILED]].tolist()),
        groups=_groups(model),
        borderline=model.examples_by_theme(typical=False),
        example_length=min(
            400, EXAMPLE_CHARACTERS // ((model.details.n_examples + 3) * min(len(order), MOST_DETAILED))
        ),
        n_rows=sum(flags.values()),
        n_weak=0 if heading.reject_weak else flags["weak"],
        set_aside=[(flags[flag], reason) for flag, reason in reasons.items() if flags[flag]],
        n_searchable=len(data["texts"]),
        n_points=len(data["points"]),
        timeline=timeline,
        segments=breakdowns.segments(evidence.by_segment, frame.ids),
        segment_rows=order[:SEGMENT_ROWS].tolist(),
        added=update.added if update else {},
        new=update.new if update else [],
        colours=COLOURS,
        version=VERSION,
        data=Markup(_json(data)),
        **{
            name: Markup(files(package).joinpath(file).read_text(encoding="utf-8"))
            for name, (package, file) in _ASSETS.items()
        },
    )
    path.write_bytes(page.encode(errors="replace"))


_ASSETS = {
    "style": ("textshoal.report", "report.css"),
    "script": ("textshoal.report", "report.js"),
    "plotly": ("plotly", "package_data/plotly.min.js"),
}


def _rank(one: Cluster) -> tuple[bool, bool, float]:
    return one.suggested, one.mixed, -one.size


def _groups(model: Model) -> list[dict[str, Any]]:
    members: dict[int, list[Any]] = {}
    for cluster in sorted(model.clusters, key=_rank):
        members.setdefault(cluster.group, []).append(cluster)
    groups: list[dict[str, Any]] = [
        {
            "number": number,
            "name": model.codeframe.group_names[number],
            "clusters": own,
            "share": model.codeframe.group_sizes[number] / max(model.codeframe.base, 1e-9),
        }
        for number, own in members.items()
    ]
    return sorted(
        groups,
        key=lambda group: (
            -min(group["share"], sum(one.share for one in group["clusters"] if not (one.mixed or one.suggested)))
        ),
    )


def _script_data(
    model: Model, centres: Array, evidence: Evidence, timeline: breakdowns.Timeline | None, keep_texts: bool
) -> dict[str, Any]:
    # The texts on the map come first, so that they are the last to be dropped.
    on_map = [point.text for point in evidence.points]
    others = np.random.default_rng(0).permutation(np.setdiff1d(np.arange(len(evidence.texts)), on_map)).tolist()
    texts = [evidence.texts[at] for at in on_map + others * keep_texts]
    sizes = np.cumsum([len(_json(text).encode(errors="replace")) + 1 for text in texts])
    texts = texts[: np.searchsorted(sizes, TEXT_BYTES)]
    return {
        "clusters": [
            {
                "id": one.cluster,
                "name": clipped(one.name, 80),
                "size": one.size,
                "mixed": one.mixed or one.suggested,
                "group": one.group,
                "at": centre,
            }
            for one, centre in zip(model.clusters, centres.round(2).tolist(), strict=True)
        ],
        "colours": COLOURS,
        "flags": FLAGS,
        "texts": texts,
        "points": text_positions(evidence, model.codeframe).round(2).tolist()[: len(texts)],
        "timeline": timeline
        and {
            "periods": timeline.periods,
            "counts": [[*map(_compact_number, counts)] for counts in timeline.counts.T[:MOST_DETAILED].tolist()],
            "totals": timeline.totals.tolist(),
            "rising": [mover.cluster for mover in timeline.rising],
        },
    }


def _json(value: Any) -> str:
    """With no "<", so that no text can end the script element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _compact_number(value: float) -> float:
    return int(value) if value.is_integer() else round(value, 2)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) else f"{value:,.1f}"


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"
