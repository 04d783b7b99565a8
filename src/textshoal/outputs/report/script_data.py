"""What the report's scripts are given of one question. `scripts/types.d.ts` describes it."""

from typing import Any

import numpy as np

from textshoal.outputs.charts import COLOURS, mark_of
from textshoal.outputs.report.evidence import Evidence
from textshoal.outputs.report.layout import text_positions
from textshoal.outputs.report.page import MOST_DETAILED
from textshoal.outputs.results import Results
from textshoal.outputs.theme_tables import codeframe_rows
from textshoal.runtime.arrays import plain_count
from textshoal.tables.lengths import clipped
from textshoal.text.non_answers import FLAGS


def script_data(results: Results, evidence: Evidence) -> dict[str, Any]:
    study, findings = results.study, results.analysed.findings
    centres = np.array(results.theme_map.centres)
    positions = text_positions(evidence, study, centres).round(2).tolist()
    timeline, keep_texts = findings._timeline, study.settings.keep_texts
    texts = evidence.texts if keep_texts else [evidence.texts[point] for point in evidence.points]
    places = evidence.points if keep_texts else range(len(texts))
    codeframe = codeframe_rows(study)
    columns = [name for name in codeframe[0] if name != "examples"]
    return {
        "title": clipped(results.corpus.title, 80),
        "isWeighted": study.is_weighted,
        "clusters": [
            {
                "id": one.cluster,
                "name": clipped(one.name, 80),
                "size": one.size,
                "share": round(one.share, 6),
                "mark": mark_of(one),
                "group": one.group,
                "groupName": clipped(one.group_name, 40),
                "at": centre,
            }
            for one, centre in zip(study.clusters, centres.round(2).tolist(), strict=True)
        ],
        "codeframe": [columns, *([row[name] for name in columns] for row in codeframe)],
        "colours": COLOURS,
        "flags": FLAGS,
        "texts": texts,
        "points": [[*position, place] for position, place in zip(positions, places, strict=True)],
        "impacts": [vars(one) for one in findings.scores.worst_first] if findings.scores else [],
        "timeline": timeline
        and {
            "unit": timeline.unit,
            "periods": timeline.periods,
            "counts": [[*map(plain_count, counts)] for counts in timeline.counts.T[:MOST_DETAILED].round(2).tolist()],
            "totals": [*map(plain_count, timeline.totals.round(2).tolist())],
            "thin": timeline.is_thin.tolist(),
            "changed": [*dict.fromkeys(one.cluster for one in findings.changes)],
        },
    }
