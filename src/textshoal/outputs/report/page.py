"""What the report's templates are given of one question."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from textshoal.findings.banner import by_net
from textshoal.findings.findings import Findings
from textshoal.findings.sentences import described_base
from textshoal.outputs.charts import COLOURS, TONE_COLOURS, largest
from textshoal.outputs.report.comparisons import comparisons
from textshoal.outputs.results import Results
from textshoal.study.carrying import ASSUMPTION
from textshoal.study.examples import BORDERLINE_EXAMPLES, Example
from textshoal.study.study import Study
from textshoal.study.tone_quotes import PER_TONE
from textshoal.tables.lengths import clipped
from textshoal.text.queries import spans_of
from textshoal.themes.codings import Codings

LONGEST_EXAMPLE, EXAMPLE_CHARACTERS = 400, 400_000  # of each, and of all together
MOST_DETAILED = 500
MOST_LISTED = 200  # changes, or differences in one column
MOST_BANNER_CELLS = 12_000
MOST_WAVES = 6  # in the table of waves; the banner has them all
LARGEST_SHOWN = 8
MARKED_WORDS = 5
_WITHOUT_A_THEME = {
    "empty": "had no text",
    "non_answer": "gave a non-answer, such as “n/a” or “don’t know”",
    "no_known_words": "had only very common words, or words that no other text has",
}


def page_values(results: Results, n_questions: int) -> dict[str, Any]:
    study, analysed = results.study, results.analysed
    findings, settings, update = analysed.findings, study.settings, study.model.details.update
    ranked, banner = largest(study), findings._banner
    n_by_tone = len(TONE_COLOURS) * PER_TONE if analysed.tone_quotes else 0
    n_examples = (settings.n_examples + BORDERLINE_EXAMPLES + n_by_tone) * min(len(ranked), MOST_DETAILED)
    left_out = _left_out(results.in_hand)
    return {
        "title": results.corpus.title,
        "study": study,
        "model": study.model,
        "weighted": study.is_weighted,
        "base": described_base(study.overview),
        "assumption": ASSUMPTION,
        "keep_texts": settings.keep_texts,
        "ranked": ranked,
        "top": ranked[:LARGEST_SHOWN],
        "passed_over": [one for one in ranked[LARGEST_SHOWN:] if one.size > ranked[:LARGEST_SHOWN][-1].size],
        "by_id": {one.cluster: one for one in study.clusters},
        "largest": max(one.share for one in ranked) or 1,
        "detailed": {one.cluster for one in ranked[:MOST_DETAILED]},
        "nets": by_net(study.overview),
        "typical": study.examples_by_theme(typical=True),
        "tone_quotes": analysed.tone_quotes,
        "tone_colours": TONE_COLOURS,
        "borderline": study.examples_by_theme(typical=False),
        "example_length": min(LONGEST_EXAMPLE, EXAMPLE_CHARACTERS // n_examples // n_questions),
        "n_rows": study.counts.n_rows,
        "n_in_hand": results.corpus.n_rows,
        "n_weak": 0 if _rejects(study) else study.flags["weak"],
        "left_out": left_out,
        "findings": findings,
        "variables": analysed.variables,
        "timeline": findings._timeline,
        "comparisons": comparisons(findings.segments, analysed.variables.by),
        "banner": banner,
        "banner_rows": banner.shown_rows[: MOST_BANNER_CELLS // n_questions // (len(banner.columns) + 1)]
        if banner
        else [],
        "wave_rows": _wave_rows(findings),
        "most_listed": MOST_LISTED,
        "added": update.added if update else {},
        "new": update.new if update else [],
        "colours": COLOURS,
    }


def marked(example: Example, top_words: Sequence[str], longest: int) -> list[tuple[str, bool]]:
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
    runs, start = [], 0
    for mark, run in groupby(is_marked):
        end = start + len(list(run))
        runs.append((text[start:end], mark))
        start = end
    return runs


def _rejects(study: Study) -> bool:
    return bool(study.settings.reject_weak or study.settings.min_confidence)


def _left_out(study: Study) -> list[tuple[int, str]]:
    """Count the rows in hand that have no theme, by the reason. The last count takes in every other."""
    flags = study.flags
    reasons = [(flags[flag], reason) for flag, reason in _WITHOUT_A_THEME.items()]
    rows = study.rows_in_hand
    n_others = sum(rows.workers.fetch(_count_without_a_theme, study.codings)) - sum(count for count, _ in reasons)
    if _rejects(study):
        reasons.append((n_others, "fitted no theme well enough"))
    elif study.codeframe.scraps:
        reasons.append((n_others, "hold no subject that enough others share"))
    else:
        reasons.append((n_others, "fit none of these themes"))
    return [(count, reason) for count, reason in reasons if count > 0]


def _count_without_a_theme(codings: Codings) -> int:
    return int((~codings.has_a_theme).sum())


def _wave_rows(findings: Findings) -> list[tuple[bool, list[Any]]]:
    """List the nets and then the themes, each with whether it is a net and its last few waves."""
    rows = []
    for is_net, waves in ((True, findings.group_waves), (False, findings.waves)):
        by_theme = [list(own)[-MOST_WAVES:] for _, own in groupby(waves, key=lambda one: one.cluster)]
        by_theme.sort(key=lambda own: (not any(one.differs for one in own), -(own[-1].share or 0)))
        rows += [(is_net, own) for own in by_theme[:MOST_DETAILED]]
    return rows
