"""The findings in plain sentences."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from textshoal.findings.changes import Change
from textshoal.findings.scores import Scores, ThemeScore
from textshoal.findings.segments import Segment
from textshoal.findings.tones import ThemeTones
from textshoal.findings.variables import ModelUse, Overview
from textshoal.findings.waves import Wave, WaveScore
from textshoal.themes.tones import Agreement

MOST_OF_A_KIND = 3
VERBS = {"rise": "rose", "fall": "fell"}


@dataclass(frozen=True, eq=False)
class Sentence(str):
    """A sentence is a string, so a summary can be joined or saved as JSON."""

    text: str
    evidence: str  # the report's section: themes, score, waves, time, segments, sentiment or about

    def __new__(cls, text: str, evidence: str) -> "Sentence":
        return super().__new__(cls, text)

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.text, self.evidence


def on_sizes(overview: Overview) -> Iterator[Sentence]:
    if not overview.base:
        yield Sentence("No text here has a theme, so there is nothing to count.", "themes")
        return
    clear = [one for one in overview.clusters if one.size and not (one.mixed or one.suggested)]
    largest = sorted(clear, key=lambda one: -one.size)[:MOST_OF_A_KIND]
    if listed := [f"{quoted(one.name)} ({percent(one.share)})" for one in largest]:
        subject = "The largest themes are" if len(listed) > 1 else "The largest theme is"
        if any(one.size > largest[-1].size for one in overview.clusters if one.mixed or one.suggested):
            subject = f"Apart from mixed or suggested ones, t{subject[1:]}"
        yield Sentence(f"{subject} {_listed(listed)}, of {described_base(overview)}.", "themes")
    nets = [net for net in overview.nets if len(net.clusters) > 1 and net.size]
    if any(net.group in overview.named_nets for net in nets):  # the names of found ones say too little by themselves
        listed = [f"{quoted(net.group_name)} ({percent(net.share)})" for net in nets[:MOST_OF_A_KIND]]
        subject = "The largest nets are" if len(listed) > 1 else "The largest net is"
        yield Sentence(f"{subject} {_listed(listed)}; a net counts each text once.", "themes")
    if overview.new:
        new = [
            f"{quoted(one.name)} ({amount(one.size, overview.is_weighted)})"
            for one in overview.clusters
            if one.cluster in overview.new
        ]
        if len(new) > MOST_OF_A_KIND:
            new[MOST_OF_A_KIND:] = [f"{len(new) - MOST_OF_A_KIND} more"]
        yield Sentence(f"New since the last time: {_listed(new)}.", "themes")


def described_base(overview: Overview) -> str:
    """Say what the shares are of."""
    which = "that say something" if overview.multi else "with a theme"
    several = "; a text can have several themes" if overview.multi else ""
    if overview.is_weighted:
        return f"the texts {which}, whose weighted base is {number(overview.base)}{several}"
    return f"the {number(overview.base)} texts {which}{several}"


def on_waves(
    waves: Sequence[Wave], nets: Sequence[Wave], scores: Sequence[WaveScore], column: str
) -> Iterator[Sentence]:
    """Say how the score and the themes have changed, the latest wave first."""
    scored = [one for one in scores if one.mean is not None]
    if len(scored) > 1:
        yield Sentence(describe_score_change(scored[-2], scored[-1], column), "waves")
    earlier_changes = [pair for pair in pairwise(scored[:-1]) if pair[1].differs]
    for before, after in earlier_changes[-1:]:
        yield Sentence(describe_score_change(before, after, column), "waves")
    if not any(one.wave_before for one in waves):
        yield Sentence("Only one wave has answers here, so there is no change to show.", "waves")
        return
    changed = wave_changes(waves)
    if not changed:
        subject = "single theme" if wave_changes(nets) else "theme"
        yield Sentence(f"No {subject} rose or fell from one wave to the next beyond chance.", "waves")
    for one in changed[:MOST_OF_A_KIND]:
        yield Sentence(describe_wave(one), "waves")
    for one in wave_changes(nets)[:1]:
        yield Sentence(describe_wave(one, "the net "), "waves")


def wave_changes(waves: Sequence[Wave]) -> list[Wave]:
    """List the changes beyond chance: the latest wave's first, and within a wave the largest."""
    order = list(dict.fromkeys(one.wave for one in waves))
    return sorted(
        (one for one in waves if one.differs), key=lambda one: (-order.index(one.wave), -abs(one.change or 0))
    )


def describe_wave(one: Wave, kind: str = "") -> str:
    share, change = one.share or 0, one.change or 0
    return (
        f"From {quoted(one.wave_before)} to {quoted(one.wave)}, {kind}{quoted(one.cluster_name)} "
        f"{VERBS[one.differs]} from {percent(max(share - change, 0))} to {percent(share)} ({points(change)} points; "
        f"90% interval {points(one.change_low or 0)} to {points(one.change_high or 0)})."
    )


def describe_score_change(before: WaveScore, after: WaveScore, column: str) -> str:
    text = (
        f"From {quoted(before.wave)} to {quoted(after.wave)}, the mean {quoted(column)} "
        f"{VERBS.get(after.differs, 'went')} from {before.mean:.2f} to {after.mean:.2f}"
    )
    if after.change_low is None:
        text += ", from too few scores to compare."
    else:
        text += "." if after.differs else ", which is within chance."
    if after.nps is not None and before.nps is not None:
        text += f" The Net Promoter Score went from {before.nps:+.0f} to {after.nps:+.0f}."
    return text


def on_a_language_model(use: ModelUse) -> Sentence:
    text = f"A language model coded {use.n_texts:,} different texts, and the themes were learnt from those."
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
    mean = f"The mean {quoted(column)} is {scores.mean:.2f}, {direction}"
    yield Sentence(f"{mean}, from {rows}{left_out}.{nps}", "score")

    def described(one: ThemeScore) -> str:
        return f"{quoted(names[one.cluster])} (mean {one.mean_score:.2f}, impact {signed(one.impact or 0)})"

    worse = [described(one) for one in scores.worst_first if one.verdict == "worse"][:MOST_OF_A_KIND]
    better = [described(one) for one in reversed(scores.worst_first) if one.verdict == "better"][:MOST_OF_A_KIND]
    caution = " Impact is an association, and need not be a cause."
    if worse:
        yield Sentence(f"The score is hurt most by {_listed(worse)}.{caution}", "score")
    if better:
        yield Sentence(f"It is helped most by {_listed(better)}.{'' if worse else caution}", "score")
    if not (worse or better):
        yield Sentence(f"No theme goes with a better or worse score beyond chance.{caution}", "score")


def on_changes(changes: Sequence[Change], n_days: int, is_weighted: bool) -> Iterator[Sentence]:
    if not changes:
        text = "No theme rose, fell or spiked beyond chance." if n_days > 1 else "All the texts have the same date."
        yield Sentence(text, "time")
    for one in changes[:MOST_OF_A_KIND]:
        steps = (other for other in changes if other.cluster == one.cluster and "spike" not in (one.kind, other.kind))
        later = min((other for other in steps if other.date > one.date), key=lambda other: other.date, default=None)
        then = f" Around {day(later.date)} it {VERBS[later.kind]} to {percent(later.after)}." if later else ""
        yield Sentence(describe_change(one, is_weighted) + then, "time")


def describe_change(one: Change, is_weighted: bool) -> str:
    before = f"{percent(one.before)} ({part_of(one.size_before, one.base_before, is_weighted)})"
    after = f"{percent(one.after)} ({part_of(one.size_after, one.base_after, is_weighted)})"
    if one.kind == "spike":
        when = f"on {day(one.date)}" if one.date == one.until else f"from {day(one.date)} to {day(one.until)}"
        text = f"spiked to {after} {when}, against {before} around it"
    else:
        text = f"{VERBS[one.kind]} from {before} to {after} around {day(one.date)}"
    mix = ""
    if one.explained_by:
        mix = f" That comes only from a change in who answered, by {quoted(one.explained_by)}."
    return f"{quoted(one.cluster_name)} {text}.{mix}"


def on_segments(
    segments: Sequence[Segment], nets: Sequence[Segment], column: str, is_weighted: bool
) -> Iterator[Sentence]:
    if not (found := differences(segments, column)):
        yield Sentence(f"No theme differs by {quoted(column)} beyond chance.", "segments")
    of_themes = [("", one) for one in _first_of_each_theme(found)[:2]]
    for kind, one in [*of_themes, *(("the net ", one) for one in differences(nets, column)[:1])]:
        yield Sentence(
            f"Where {quoted(column)} is {quoted(one.segment)}, {kind}{quoted(one.cluster_name)} is "
            f"{percent(one.share)} ({part_of(one.size, one.base, is_weighted)}), against "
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
        listed = []
        for name, count, total in largest:
            part = f"{count / total:.0%}" if overview.is_weighted else part_of(count, total, is_weighted=False)
            listed.append(f"{quoted(name)} ({part} {tone})")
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


def amount(size: float, is_weighted: bool) -> str:
    if is_weighted:
        return f"a weighted {number(size)}"
    return "1 text" if size == 1 else f"{number(size)} texts"


def part_of(size: float, base: float, is_weighted: bool) -> str:
    return f"{'a weighted ' if is_weighted else ''}{number(size)} of {number(base)}"


def points(change: float) -> str:
    """Write a change of share in percentage points."""
    return f"{round(100 * change, 1) + 0:+.1f}"


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def signed(value: float) -> str:
    return f"{round(value, 3) + 0:+.3f}" if abs(value) < 1 else f"{value:+,.2f}"


def day(date: datetime.date) -> str:
    return f"{date.day} {date:%B %Y}"


def _first_of_each_theme(segments: Sequence[Segment]) -> list[Segment]:
    first: dict[int, Segment] = {}
    for one in segments:
        first.setdefault(one.cluster, one)
    return [*first.values()]


def quoted(name: str) -> str:
    """Isolated, if it is written right to left, so that it does not reorder the figures beside it."""
    name = name if len(name) <= 80 else name[:79] + "…"
    return f"“\u2068{name}\u2069”" if any("\u0590" <= letter <= "\u08ff" for letter in name) else f"“{name}”"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
