"""Filling the report's template."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from textshoal.findings.findings import Findings
from textshoal.findings.sentences import day, number, percent, signed
from textshoal.outputs.report.comparisons import comparisons
from textshoal.outputs.report.evidence import Evidence, as_json, clipped
from textshoal.outputs.report.layout import text_positions
from textshoal.runtime.arrays import Array
from textshoal.study.analysing import Analysed
from textshoal.study.examples import BORDERLINE_EXAMPLES, Example
from textshoal.study.study import Study
from textshoal.study.tone_quotes import PER_TONE
from textshoal.text.non_answers import FLAGS
from textshoal.text.search import spans_of
from textshoal.themes.results import Cluster
from textshoal.version import VERSION

LONGEST_EXAMPLE, EXAMPLE_CHARACTERS = 400, 400_000  # of each, and of all together
MOST_DETAILED = 500
MOST_LISTED = 200  # changes, or differences in one column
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
TONE_COLOURS = {"positive": "#2a8a5b", "neutral": "#b9c2ca", "negative": "#c2384f"}
MARKED_WORDS = 5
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


def write_page(
    path: Path, study: Study, centres: Array, evidence: Evidence, heading: Heading, analysed: Analysed
) -> None:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": number, "percent": percent, "signed": signed, "day": day, "clip": clipped}
    environment.filters["marked"] = _marked
    findings, variables, settings = analysed.findings, analysed.variables, study.settings
    update, flags = study.model.details.update, study.flags
    data = _script_data(study, centres, evidence, findings)
    ranked = sorted(study.clusters, key=_rank)
    reasons = dict(_SET_ASIDE)
    if settings.reject_weak:
        reasons["weak"] = "fitted no theme well"
    if study.model.multi:  # those are in the base
        del reasons["no_known_words"]
    n_by_tone = len(TONE_COLOURS) * PER_TONE if analysed.tone_quotes else 0
    n_examples = (settings.n_examples + BORDERLINE_EXAMPLES + n_by_tone) * min(len(ranked), MOST_DETAILED)
    page = environment.get_template("report.html.j2").generate(
        heading=heading,
        study=study,
        model=study.model,
        keep_texts=settings.keep_texts,
        ranked=ranked,
        mixed={one.cluster for one in ranked if one.mixed},
        suggested={one.cluster for one in ranked if one.suggested},
        largest=max(one.share for one in ranked) or 1,
        detailed={one.cluster for one in ranked[:MOST_DETAILED]},
        groups=_groups(study),
        typical=study.examples_by_theme(typical=True),
        tone_quotes=analysed.tone_quotes,
        tone_colours=TONE_COLOURS,
        borderline=study.examples_by_theme(typical=False),
        example_length=min(LONGEST_EXAMPLE, EXAMPLE_CHARACTERS // n_examples),
        n_rows=sum(flags.values()),
        n_weak=0 if settings.reject_weak else flags["weak"],
        set_aside=[(flags[flag], reason) for flag, reason in reasons.items() if flags[flag]],
        n_searchable=len(data["texts"]),
        n_points=len(data["points"]),
        findings=findings,
        variables=variables,
        timeline=findings._timeline,
        comparisons=comparisons(findings.segments, variables.by),
        most_listed=MOST_LISTED,
        added=update.added if update else {},
        new=update.new if update else [],
        colours=COLOURS,
        version=VERSION,
        data=Markup(as_json(data)),
        style=_asset("report.css"),
        scripts=[_asset(f"{name}.js") for name in ("shared", "charts", "search", "themes")],
        plotly=files("plotly").joinpath("package_data/plotly.min.js").read_text(encoding="utf-8"),
    )
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.writelines(page)


def _marked(example: Example, top_words: Sequence[str], longest: int) -> list[tuple[str, bool]]:
    """Cut an example into runs, and say which earned its theme: its clause, or else the theme's top words."""
    text = clipped(example.text, longest)
    is_marked = [False] * len(text)
    if example.clause and example.clause != example.text.strip():
        start = example.text.find(example.clause)
        spans = [(start, start + len(example.clause))]
    else:
        spans = list(spans_of(text, [word for phrase in top_words[:MARKED_WORDS] for word in phrase.split()]))
    for start, end in spans:
        for at in range(start, min(end, len(text))):
            is_marked[at] = True
    runs = groupby(zip(text, is_marked, strict=True), key=itemgetter(1))
    return [("".join(letter for letter, _ in run), mark) for mark, run in runs]


def _asset(file: str) -> Markup:
    return Markup(files(__package__).joinpath(file).read_text(encoding="utf-8"))


def _rank(one: Cluster) -> tuple[bool, bool, float]:
    return one.suggested, one.mixed, -one.size


def _groups(study: Study) -> list[dict[str, Any]]:
    members: dict[int, list[Any]] = {}
    for cluster in sorted(study.clusters, key=_rank):
        members.setdefault(cluster.group, []).append(cluster)
    groups: list[dict[str, Any]] = [
        {
            "number": group,
            "name": study.codeframe.groups[group].name,
            "clusters": own,
            "share": study.group_sizes[group] / max(study.base, 1e-9),
        }
        for group, own in members.items()
    ]

    def place(group: dict[str, Any]) -> tuple[bool, float]:
        clear = sum(one.share for one in group["clusters"] if not (one.mixed or one.suggested))
        return len(group["clusters"]) == 1, -min(group["share"], clear)

    return sorted(groups, key=place)


def _script_data(study: Study, centres: Array, evidence: Evidence, findings: Findings) -> dict[str, Any]:
    positions = text_positions(evidence, study.codeframe.ids, study.sizes).round(2).tolist()
    timeline, keep_texts = findings._timeline, study.settings.keep_texts
    texts = evidence.texts if keep_texts else [evidence.texts[point.text] for point in evidence.points]
    places = [point.text for point in evidence.points] if keep_texts else range(len(texts))
    return {
        "clusters": [
            {
                "id": one.cluster,
                "name": clipped(one.name, 80),
                "size": one.size,
                "share": round(one.share, 6),
                "mixed": one.mixed or one.suggested,
                "group": one.group,
                "at": centre,
            }
            for one, centre in zip(study.clusters, centres.round(2).tolist(), strict=True)
        ],
        "colours": COLOURS,
        "flags": FLAGS,
        "texts": texts,
        "points": [[*position, place] for position, place in zip(positions, places, strict=True)],
        "impacts": [vars(one) for one in findings.scores.worst_first] if findings.scores else [],
        "timeline": timeline
        and {
            "periods": timeline.periods,
            "counts": [[*map(_compact_number, counts)] for counts in timeline.counts.T[:MOST_DETAILED].tolist()],
            "totals": [*map(_compact_number, timeline.totals.tolist())],
            "thin": timeline.is_thin.tolist(),
            "changed": [*dict.fromkeys(one.cluster for one in findings.changes)],
        },
    }


def _compact_number(value: float) -> float:
    return int(value) if value.is_integer() else round(value, 2)
