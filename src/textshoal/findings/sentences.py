"""The findings in plain sentences."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from textshoal.findings.changes import Change
from textshoal.findings.scores import Scores, ThemeScore
from textshoal.findings.segments import Segment
from textshoal.findings.tones import ThemeTones
from textshoal.findings.variables import ModelUse, Overview
from textshoal.themes.tones import Agreement

MOST_OF_A_KIND = 3
_VERBS = {"rise": "rose", "fall": "fell"}


@dataclass(frozen=True)
class Sentence:
    text: str
    evidence: str  # the report's section: themes, score, time, segments or sentiment

    def __str__(self) -> str:
        return self.text


def on_sizes(overview: Overview) -> Iterator[Sentence]:
    clear = [one for one in overview.clusters if one.size and not (one.mixed or one.suggested)]
    largest = sorted(clear, key=lambda one: -one.size)[:MOST_OF_A_KIND]
    if listed := [f"{_quoted(one.name)} ({percent(one.share)})" for one in largest]:
        subject = "The largest themes are" if len(listed) > 1 else "The largest theme is"
        base = "that say something; a text can have several" if overview.multi else "with a theme"
        yield Sentence(f"{subject} {_listed(listed)}, of the {number(overview.base)} texts {base}.", "themes")
    if overview.new:
        new = [
            f"{_quoted(one.name)} ({number(one.size)} texts)"
            for one in overview.clusters
            if one.cluster in overview.new
        ]
        if len(new) > MOST_OF_A_KIND:
            new[MOST_OF_A_KIND:] = [f"{len(new) - MOST_OF_A_KIND} more"]
        yield Sentence(f"New since the last time: {_listed(new)}.", "themes")


def on_a_language_model(use: ModelUse) -> Sentence:
    text = f"A language model coded {use.n_texts:,} of the different texts that taught these themes."
    if use.grade and use.grade.is_worse:
        text = f"A language model coded {use.n_texts:,} different texts, but its labels are set aside."
    if use.grade:
        text += (
            f" On {use.grade.n_rows:,} rows that a person coded too, it agreed with them at an F1 of "
            f"{use.grade.model:.2f}, and our learner without it at {use.grade.learner:.2f}."
        )
    elif not use.has_intervals:
        text += " No person's sample has checked it, so the counts have no intervals and may be biased."
    return Sentence(text, "about")


def on_scores(scores: Scores, column: str, names: Mapping[int, str]) -> Iterator[Sentence]:
    left_out = f"; {scores.n_left_out:,} with none are left out" if scores.n_left_out else ""
    nps = "" if scores.nps is None else f" The Net Promoter Score is {scores.nps:+.0f}."
    direction = f"where {'higher' if scores.best == 'high' else 'lower'} is better"
    rows = "1 row" if scores.n_scored == 1 else f"{scores.n_scored:,} rows"
    mean = f"The mean {_quoted(column)} is {scores.mean:.2f}, {direction}"
    yield Sentence(f"{mean}, from {rows}{left_out}.{nps}", "score")

    def described(one: ThemeScore) -> str:
        return f"{_quoted(names[one.cluster])} (mean {one.mean_score:.2f}, impact {signed(one.impact or 0)})"

    worse = [described(one) for one in scores.worst_first if one.verdict == "worse"][:MOST_OF_A_KIND]
    better = [described(one) for one in reversed(scores.worst_first) if one.verdict == "better"][:MOST_OF_A_KIND]
    caution = " Impact is an association, and need not be a cause."
    if worse:
        yield Sentence(f"The score is hurt most by {_listed(worse)}.{caution}", "score")
    if better:
        yield Sentence(f"It is helped most by {_listed(better)}.{'' if worse else caution}", "score")
    if not (worse or better):
        yield Sentence(f"No theme goes with a better or worse score beyond chance.{caution}", "score")


def on_changes(changes: Sequence[Change], n_days: int) -> Iterator[Sentence]:
    if not changes:
        text = "No theme rose, fell or spiked beyond chance." if n_days > 1 else "All the texts have the same date."
        yield Sentence(text, "time")
    for one in changes[:MOST_OF_A_KIND]:
        steps = (other for other in changes if other.cluster == one.cluster and "spike" not in (one.kind, other.kind))
        later = min((other for other in steps if other.date > one.date), key=lambda other: other.date, default=None)
        then = f" Around {day(later.date)} it {_VERBS[later.kind]} to {percent(later.after)}." if later else ""
        yield Sentence(describe_change(one) + then, "time")


def describe_change(one: Change) -> str:
    before = f"{percent(one.before)} ({number(one.size_before)} of {number(one.base_before)})"
    after = f"{percent(one.after)} ({number(one.size_after)} of {number(one.base_after)})"
    if one.kind == "spike":
        when = f"on {day(one.date)}" if one.date == one.until else f"from {day(one.date)} to {day(one.until)}"
        text = f"spiked to {after} {when}, against {before} around it"
    else:
        text = f"{_VERBS[one.kind]} from {before} to {after} around {day(one.date)}"
    mix = ""
    if one.explained_by:
        mix = f" That comes only from a change in who answered, by {_quoted(one.explained_by)}."
    return f"{_quoted(one.cluster_name)} {text}.{mix}"


def on_segments(segments: Sequence[Segment], column: str) -> Iterator[Sentence]:
    if not (found := differences(segments, column)):
        yield Sentence(f"No theme differs by {_quoted(column)} beyond chance.", "segments")
    for one in _first_of_each_theme(found)[:2]:
        yield Sentence(
            f"Where {_quoted(column)} is {_quoted(one.segment)}, {_quoted(one.cluster_name)} is "
            f"{percent(one.share)} of the texts ({number(one.size)} of {number(one.base)}), against "
            f"{percent(one.share_elsewhere)} elsewhere.",
            "segments",
        )


def differences(segments: Sequence[Segment], column: str) -> list[Segment]:
    """The largest first; of two that mirror each other, the higher."""
    found = (one for one in segments if one.column == column and one.differs)
    return sorted(found, key=lambda one: (-round(one.gap, 5), one.differs))


def on_tones(by_theme: Mapping[int, ThemeTones], agreement: Agreement | None, overview: Overview) -> Iterator[Sentence]:
    """Say which subjects are praised most often, which are complained of, and how far to trust that."""
    if not by_theme:
        yield Sentence("Until it is taught, tone can be judged only in English, so these texts have none.", "about")
        return
    subjects = [one for one in overview.clusters if not (one.mixed or one.cluster in overview.general)]
    tones = [(one.name, by_theme[one.cluster]) for one in subjects if one.cluster in by_theme]
    praised = [(name, own.positive, own.total) for name, own in tones if own.positive > own.negative]
    blamed = [(name, own.negative, own.total) for name, own in tones if own.negative > own.positive]
    for start, found, tone in (("Most praised:", praised, "positive"), ("Most complained of:", blamed, "negative")):
        largest = sorted(found, key=lambda entry: -entry[1])[:MOST_OF_A_KIND]
        listed = [f"{_quoted(name)} ({number(count)} of {number(total)} {tone})" for name, count, total in largest]
        if listed:
            yield Sentence(f"{start} {_listed(listed)}.", "sentiment")
    if agreement:
        yield Sentence(
            f"In the random sample, {agreement.share:.0%} of {agreement.n_tones:,} tones agree with the coder's "
            f"(90% interval {agreement.low:.0%} to {agreement.high:.0%}).",
            "sentiment",
        )


def number(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) else f"{value:,.1f}"


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def signed(value: float) -> str:
    return f"{value:+.3f}" if abs(value) < 1 else f"{value:+,.2f}"


def day(date: datetime.date) -> str:
    return f"{date.day} {date:%B %Y}"


def _first_of_each_theme(segments: Sequence[Segment]) -> list[Segment]:
    first: dict[int, Segment] = {}
    for one in segments:
        first.setdefault(one.cluster, one)
    return [*first.values()]


def _quoted(name: str) -> str:
    """Isolated, if it is written right to left, so that it does not reorder the figures beside it."""
    name = name if len(name) <= 80 else name[:79] + "…"
    return f"“\u2068{name}\u2069”" if any("\u0590" <= letter <= "\u08ff" for letter in name) else f"“{name}”"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
