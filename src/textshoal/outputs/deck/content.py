"""What the slides say. Every figure is of the rows in hand."""

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeVar

import regex

from textshoal.findings import sentences
from textshoal.findings.banner import SMALL_BASE, by_net
from textshoal.findings.findings import Findings
from textshoal.findings.sentences import VERBS, percent
from textshoal.outputs import charts
from textshoal.outputs.charts import MOST_BARS, TONE_COLOURS, Chart
from textshoal.outputs.deck.kinds_of_slide import Charted, Points, Quote, Quotes, Slide
from textshoal.outputs.deck.method import method_points
from textshoal.outputs.results import Delivery, Results
from textshoal.study.analysing import describe_rows
from textshoal.study.examples import Example
from textshoal.tables.lengths import clipped
from textshoal.themes.results import Cluster, Net

Entry = TypeVar("Entry")

NET = "net"
MOST_POINTS = 8  # on a slide
MOST_THEME_SLIDES, MOST_SEGMENT_SLIDES = 5, 6  # for a question
QUOTED_THEMES, QUOTES_A_SLIDE, LONGEST_QUOTE = 4, 4, 360
AXIS_STEP = 0.05
NAME_IN_A_TITLE = 45  # characters
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_MINUS = regex.compile(r"(“[^”]*”)|(?<= )-(?=\d)")  # outside users' names


def slides_of(delivery: Delivery) -> Iterator[Slide]:
    questions = [_Question(one, one.corpus.title if delivery.is_survey else "") for one in delivery.results]
    for question in questions:
        yield from question.findings_slides([] if question is questions[0] else questions[0].findings.summary)
    yield from _score_by_wave(delivery.results[0])
    for question in questions:
        if question.results.in_hand.base:
            yield from question.theme_slides()
            yield from question.score_slides()
            yield from question.change_slides()
            yield from question.segment_slides()
            yield from question.quote_slides()
    points = method_points(delivery)
    for at, own in enumerate(_pages(points, MOST_POINTS)):
        title = "Each answer was coded by a model, and differences were tested against chance"
        yield Points(title, "Method, continued" if at else "Method", "", own)


@dataclass(frozen=True)
class _Question:
    results: Results
    wording: str

    @property
    def findings(self) -> Findings:
        return self.results.analysed.findings

    @property
    def base(self) -> str:
        study = self.results.in_hand
        return f"Base: {sentences.described_base(study.overview)}."

    def findings_slides(self, said: Container[str]) -> Iterator[Slide]:
        """List the summary's sentences, but for those on the overall score that were `said` for another question."""
        found = [one for one in self.findings.summary if one.evidence != "themes"]
        found = [one for one in found if one not in said or one.startswith("No ")]
        points = [one.text for one in sentences.on_sizes(self.results.in_hand.overview)]
        points += [one.text for one in found if not one.startswith("No ")]
        if nothing := [one for one in found if one.startswith("No ")]:
            points.append(" ".join(nothing))
        points = [_MINUS.sub(lambda found: found[1] or "\N{MINUS SIGN}", one) for one in points]  # a hyphen ends lines
        for at, own in enumerate(_pages(points, MOST_POINTS)):
            title = f"{self._headline()} (continued)" if at else self._headline()
            yield Points(title, self._subtitle("Findings"), "", own)

    def theme_slides(self) -> Iterator[Slide]:
        pages = _by_net_in_pages(by_net(self.results.in_hand.overview))
        n_left = sum(isinstance(one, Cluster) for page in pages[MOST_THEME_SLIDES:] for one in page)
        for page in pages[:MOST_THEME_SLIDES]:
            footnote = self.base
            if any(isinstance(one, Net) for one in page):
                footnote += " A net counts each text once, and its themes stand below it."
            if n_left and page is pages[MOST_THEME_SLIDES - 1]:
                footnote += f" {n_left:,} more themes are in the tables."
            what = "Themes by net, with their tones" if self.findings.theme_tones else "Themes by net"
            yield Charted(self._page_title(page), self._subtitle(what), footnote, self._sizes(page))

    def score_slides(self) -> Iterator[Slide]:
        study, scores = self.results.study, self.findings.scores
        chart = charts.impact_chart(study, self.findings)
        if not (chart and chart.labels and scores):
            return
        score, names = _named(self.results.analysed.variables.score or ""), study.codeframe.names
        worse = [one for one in scores.worst_first if one.verdict == "worse"]
        better = [one for one in scores.worst_first if one.verdict == "better"]
        title = f"No theme goes with a better or worse {score} beyond chance"
        if worse:
            title = f"{_named(names[worse[0].cluster])} weighs most on {score}"
        if worse and better:
            title += f", and {_named(names[better[-1].cluster])} helps it most"
        elif better:
            title = f"{_named(names[better[-1].cluster])} helps {score} most"
        footnote = (
            f"Impact is the overall mean, {scores.mean:.2f}, less what it would be without the theme. It is an "
            f"association, and need not be a cause. Grey bars are within chance. "
            f"Base: {scores.n_scored:,} rows with a score."
        )
        yield Charted(title, self._subtitle(chart.title), footnote, chart)

    def change_slides(self) -> Iterator[Slide]:
        study, findings = self.results.study, self.findings
        chart = charts.waves_chart(study, findings, self.results.analysed.variables.wave or "")
        if chart and any(one.wave_before for one in findings.waves):
            title, detail = "No theme rose or fell between waves beyond chance", ""
            for net in sentences.wave_changes(findings.group_waves)[:1]:
                title = f"The net {_named(net.cluster_name)} {VERBS[net.differs]}, though no single theme did"
                detail = f"{sentences.describe_wave(net, 'the net ')} "
            for one in sentences.wave_changes(findings.waves)[:1]:
                moved = f"{VERBS[one.differs]} to {percent(one.share or 0)}"
                title = f"{_named(one.cluster_name)} {moved} in {_named(one.wave)}"
                detail = f"{sentences.describe_wave(one)} "
            yield Charted(title, self._subtitle(chart.title), detail + self._bases_note(chart), chart)
        chart = charts.time_chart(study, findings)
        if chart and len(chart.labels) > 1:
            title, detail = "No theme rose, fell or spiked over time beyond chance", ""
            for change in findings.changes[:1]:
                moved = f"{VERBS.get(change.kind, 'spiked')} to {percent(change.after)}"
                title = f"{_named(change.cluster_name)} {moved} around {sentences.day(change.date)}"
                detail = f"{sentences.describe_change(change, study.is_weighted)} "
            yield Charted(title, self._subtitle(chart.title), detail + self.base, chart)

    def segment_slides(self) -> Iterator[Slide]:
        variables, segments = self.results.analysed.variables, self.findings.segments
        columns = [column for column in variables.by if column != variables.wave]
        columns.sort(key=lambda column: not sentences.differences(segments, column))
        for column in columns[:MOST_SEGMENT_SLIDES]:
            chart = charts.segments_chart(self.results.study, self.findings, column)
            if not chart:
                continue
            title = f"No theme differs by {_named(column)} beyond chance"
            for one in sentences.differences(segments, column)[:1]:
                title = (
                    f"{_named(one.cluster_name)} is {percent(one.share)} in {_named(one.segment)}, against "
                    f"{percent(one.share_elsewhere)} elsewhere"
                )
            yield Charted(title, self._subtitle(chart.title), self._bases_note(chart), chart)

    def quote_slides(self) -> Iterator[Slide]:
        study = self.results.in_hand
        themes = [one for one in charts.largest(study) if one.size and one.cluster not in study.overview.general]
        chosen = {one.cluster: self._examples(one.cluster) for one in themes[:QUOTED_THEMES]}
        rows = sorted({example.row for own in chosen.values() for example, _ in own})
        sources = dict(zip(rows, describe_rows(self.results.corpus, rows, study.privacy.mask), strict=True))
        for one in themes[:QUOTED_THEMES]:
            quotes = [
                Quote(clipped(own.text, LONGEST_QUOTE), sources[own.row], tone) for own, tone in chosen[one.cluster]
            ]
            title = f"{percent(one.share)} speak of {_named(one.name)}"
            tones = self.findings.theme_tones.get(one.cluster)
            if tones:
                tone = max(TONE_COLOURS, key=lambda tone: getattr(tones, tone))
                title += f", and {getattr(tones, tone) / tones.total:.0%} of those are {tone}"
            if quotes:
                yield Quotes(title, self._subtitle("In their own words"), self.base, quotes)

    def _examples(self, theme: int) -> list[tuple[Example, str]]:
        """Choose a theme's quotes: of each tone in turn, from the commonest. A tone that is rare gets none."""
        tones, by_tone = self.findings.theme_tones.get(theme), self.results.analysed.tone_quotes.get(theme, {})
        chosen = []
        if tones:
            usual = [tone for tone in by_tone if getattr(tones, tone) >= tones.total / (2 * QUOTES_A_SLIDE)]
            lists = [
                [(one, tone) for one in by_tone[tone]] for tone in sorted(usual, key=lambda tone: -getattr(tones, tone))
            ]
            chosen = [entry for turn in zip_longest(*lists) for entry in turn if entry]
        if not chosen:
            chosen = [(one, "") for one in self.results.in_hand.examples_by_theme(typical=True)[theme]]
        return sorted(chosen, key=lambda entry: len(entry[0].text) > LONGEST_QUOTE)[:QUOTES_A_SLIDE]

    def _headline(self) -> str:
        themes = [one for one in charts.largest(self.results.in_hand) if one.size]
        if not themes:
            return "No answer here has a theme"
        headline = f"{_named(themes[0].name)} leads, at {percent(themes[0].share)}"
        if themes[0].size < max(one.size for one in themes):
            headline = f"Apart from mixed or suggested themes, {headline}"
        for one in sentences.wave_changes(self.findings.waves)[:1]:
            subject = "it" if one.cluster == themes[0].cluster else _named(one.cluster_name)
            headline += f", and {subject} {VERBS[one.differs]} in {_named(one.wave)}"
        return headline

    def _page_title(self, page: Sequence[Net | Cluster]) -> str:
        top = max((one for one in page if isinstance(one, Cluster)), key=lambda one: (not one.mixed, one.size))
        if isinstance(page[0], Net):
            net = page[0]
            own = max(
                (one for one in page if isinstance(one, Cluster) and one.group == net.group), key=lambda one: one.size
            )
            return f"{percent(net.share)} speak of {_named(net.group_name)}, most often of {_named(own.name)}"
        if top.size >= max(one.size for one in self.results.in_hand.themes):
            return f"{_named(top.name)} is the largest theme, at {percent(top.share)}"
        return f"Among the other themes, {_named(top.name)} leads at {percent(top.share)}"

    def _sizes(self, page: Sequence[Net | Cluster]) -> Chart:
        """Chart some nets and themes. With tones, each theme's bar is divided among them."""
        base, tones = self.results.in_hand.base, self.findings.theme_tones
        labels = []
        for one in page:
            name = (
                f"{clipped(one.group_name, 40)} (net)" if isinstance(one, Net) else clipped(charts.marked_name(one), 46)
            )
            if _RIGHT_TO_LEFT.search(name):  # or else the number would be drawn into the name, away from its sign
                name += "\N{LEFT-TO-RIGHT MARK}"
            labels.append(f"{name}  ·  {percent(one.share)}")
        series = [(NET, [one.share if isinstance(one, Net) else None for one in page])]
        themes = [one if isinstance(one, Cluster) else None for one in page]
        for tone in TONE_COLOURS if tones else ():
            series.append((tone, [getattr(tones.get(one.cluster), tone, 0) / base if one else None for one in themes]))
        rest = [
            max(one.share - getattr(tones.get(one.cluster), "total", 0) / base, 0) if one else None for one in themes
        ]
        series.append(("no tone" if tones else "theme", rest))
        series = [(name, values) for name, values in series if any((value or 0) > 1e-6 for value in values)]
        most = math.ceil(max(net.share for net in self.results.in_hand.nets) / AXIS_STEP) * AXIS_STEP
        return Chart("Shares of nets and themes", labels, series, kind="stacked", most=round(most, 2))

    def _subtitle(self, what: str) -> str:
        return f"{clipped(self.wording, 110)}  ·  {clipped(what, 90)}" if self.wording else clipped(what, 150)

    def _bases_note(self, chart: Chart) -> str:
        note = (
            "Shares are weighted, and n is the unweighted base." if self.results.study.is_weighted else "n is the base."
        )
        if any("* (n=" in name for name in [*chart.labels, *(name for name, _ in chart.series)]):
            note += f" * An effective base under {SMALL_BASE}: too small to rely on."
        return note


def _score_by_wave(results: Results) -> Iterator[Slide]:
    column = results.analysed.variables.score or ""
    scored = [one for one in results.analysed.findings.wave_scores if one.mean is not None]
    if len(scored) < 2:
        return
    before, last = scored[-2:]
    chart = charts.wave_scores_chart(scored[-12:], column)
    now = (
        f"The Net Promoter Score is {last.nps:+.0f}"
        if last.nps is not None
        else f"The mean {_named(column)} is {last.mean:.2f}"
    )
    if last.nps is not None and last.differs:
        verdict = f"and the mean score {VERBS[last.differs]}"
    elif last.nps is not None:
        verdict = f"and the mean score is within chance of {_named(before.wave)}"
    elif last.differs:
        verdict = f"a {last.differs} from {before.mean:.2f}"
    else:
        verdict = f"within chance of {_named(before.wave)}"
    if last.change_low is None:
        verdict = "from too few scores to compare"
    if last.n_scored < SMALL_BASE:
        verdict = f"but its base is only {last.n_scored}"
    footnote = sentences.describe_score_change(before, last, column)
    if last.change_low is not None:
        footnote += f" The 90% interval of the mean's change is {last.change_low:+.2f} to {last.change_high:+.2f}."
    if any(one.n_scored < SMALL_BASE for one in scored[-12:]):
        footnote += f" * A base under {SMALL_BASE}: too small to rely on."
    direction = "higher" if results.analysed.variables.score_best == "high" else "lower"
    yield Charted(f"{now} in {_named(last.wave)}, {verdict}", f"{chart.title} ({direction} is better)", footnote, chart)


def _by_net_in_pages(nets: Sequence[tuple[Net, list[Cluster]]]) -> list[list[Net | Cluster]]:
    """Divide the nets and themes among slides. A net is cut only if it fills one, and lone themes start their own."""
    pages: list[list[Net | Cluster]] = []
    for net, themes in nets:
        if len(themes) > 1 and net.size:
            for own in _pages([one for one in themes if one.size], MOST_BARS - 1):
                if not pages or len(pages[-1]) + 1 + len(own) > MOST_BARS:
                    pages.append([])
                pages[-1] += [net, *own]
    alone = [themes[0] for _, themes in nets if len(themes) == 1 and themes[0].size]
    others: list[list[Net | Cluster]] = [[*own] for own in _pages(alone, MOST_BARS)]
    starts_with_nets = bool(pages) and (not alone or pages[0][0].size >= alone[0].size)
    return [*pages, *others] if starts_with_nets else [*others[:1], *pages, *others[1:]]


def _pages(entries: Sequence[Entry], most: int) -> list[list[Entry]]:
    """Divide entries evenly among as few slides as hold them."""
    n_pages = -(-len(entries) // most)
    return [list(entries[len(entries) * at // n_pages : len(entries) * (at + 1) // n_pages]) for at in range(n_pages)]


def _named(name: str) -> str:
    return sentences.quoted(clipped(name, NAME_IN_A_TITLE))
