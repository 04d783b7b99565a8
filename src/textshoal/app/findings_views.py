"""A question's findings and its banner as plain data, for the page."""

import datetime
from collections.abc import Sequence

from textshoal.app import answers
from textshoal.app.step import Step
from textshoal.findings.changes import Change
from textshoal.findings.sentences import describe_change, differences
from textshoal.findings.timeline import Timeline

MOST_LISTED = 500


def findings(step: Step) -> answers.Findings:
    found, timeline = step.analysed.findings, step.analysed.findings._timeline
    by_column = {column: differences(found.segments, column) for column in step.analysed.variables.by}
    changes = [_described(one, found.changes, step.study.is_weighted) for one in found.changes[:MOST_LISTED]]
    return answers.Findings(
        summary=[answers.Said(one.text, one.evidence) for one in found.summary],
        impacts=found.scores.worst_first if found.scores else None,
        changes=changes if timeline else None,
        n_changes=len(found.changes),
        timeline=_timeline(timeline, changes, step.study.codeframe.ids.tolist()) if timeline else None,
        differences={column: own[:MOST_LISTED] for column, own in by_column.items()},
        n_differences={column: len(own) for column, own in by_column.items()},
        sentiment=sorted(found.theme_sentiment.items(), key=lambda entry: entry[1]),
        tones=list(found.theme_tones.items()),
        waves=found.waves,
        group_waves=found.group_waves,
        wave_scores=found.wave_scores,
    )


def banner(step: Step) -> answers.Banner | None:
    table = step.analysed.findings._banner
    if table is None:
        return None
    heads = [table.total, *table.columns]
    return answers.Banner(heads, [head.is_small for head in heads], table.shown_rows, table.method)


def _described(one: Change, changes: Sequence[Change], is_weighted: bool) -> answers.DescribedChange:
    """Describe a change, with its period: a spike's own days, or those from a rise or a fall until the next."""
    through: datetime.date | None = one.until
    if one.kind != "spike":
        steps = (other.date for other in changes if other.cluster == one.cluster and other.kind != "spike")
        through = min((date - datetime.timedelta(days=1) for date in steps if date > one.date), default=None)
    return answers.DescribedChange(**vars(one), text=describe_change(one, is_weighted), since=one.date, through=through)


def _timeline(timeline: Timeline, changes: Sequence[Change], ids: list[int]) -> answers.Timeline:
    shares = (timeline.counts / timeline.totals.clip(1e-9)[:, None]).astype(object)
    shares[timeline.is_thin] = None
    changed = {one.cluster: shares[:, ids.index(one.cluster)].tolist() for one in changes}
    return answers.Timeline(timeline.unit, timeline.periods, changed)
