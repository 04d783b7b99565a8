"""Everything that the command says. It goes to standard error, and users' text stays plain text."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.status import Status
from rich.table import Table
from rich.text import Text

from textshoal.cli.options import FLAGS
from textshoal.errors import TextshoalWarning
from textshoal.runtime.progress import log
from textshoal.runtime.tuning import defer_numpy_tools
from textshoal.tables.sources import QUESTIONS

if TYPE_CHECKING:
    from textshoal.cli.run import Finished
    from textshoal.study.study import Study
    from textshoal.themes.results import Cluster

SHOWN_CLUSTERS = 15
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_console = Console(stderr=True, highlight=False)


def say(message: str, style: str = "") -> None:
    _console.print(_plain(message, style), soft_wrap=True)


def error(message: str) -> None:
    say(f"Error: {_with_flags(message)}", "red")


class _Messages(logging.Handler):
    """Notes are printed. Progress replaces itself on a terminal, and is left out elsewhere."""

    def __init__(self, status: Status | None) -> None:
        super().__init__()
        self._status = status

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno > logging.DEBUG:
            say(_with_flags(record.getMessage()))
        elif self._status:
            self._status.update(_plain(record.getMessage()))


@contextmanager
def progress(quiet: bool) -> Iterator[None]:
    with ExitStack() as stack:
        status = stack.enter_context(_console.status("Starting")) if _console.is_terminal and not quiet else None
        stack.enter_context(warnings.catch_warnings(action="always", category=TextshoalWarning))
        warnings.showwarning = _show_warning
        handler = _Messages(status)
        stack.callback(log.setLevel, log.level)
        stack.callback(log.removeHandler, handler)
        log.setLevel(logging.WARNING if quiet else logging.DEBUG)
        log.addHandler(handler)
        defer_numpy_tools()
        yield


def summary(finished: "Finished", quiet: bool, fitted: bool = False) -> None:
    if quiet:
        return
    studies = finished.studies
    for at, study in enumerate(studies.studies):
        if studies.questions:
            _console.print("")
            say(studies.questions[at][:200], "bold")
        _print_themes(study)
        for line in _facts(study, fitted):
            say(line)
        for sentence in finished.findings[at].summary if finished.findings else ():
            if sentence.evidence != "themes":
                say(sentence.text)
    written = (path.parent if path.parent.parent.name == QUESTIONS else path for path in finished.paths)
    for path in dict.fromkeys(written):
        say(f"Wrote {path}")


def _print_themes(study: "Study") -> None:
    update = study.model.details.update
    added, new = (update.added, update.new) if update else ({}, [])
    ranked = sorted(
        study.themes,
        key=lambda one: (
            one.cluster not in new or one.mixed,
            one.suggested,
            one.mixed,
            -added.get(one.cluster, 0),
            -one.size,
        ),
    )
    shown = [(one, _plain(_marked_name(one, one.cluster in new))) for one in ranked[:SHOWN_CLUSTERS]]
    name_width = min(max(name.cell_len for _, name in shown), 36)
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading, width in (("id", 3), ("size", 6), ("added" if added else "share", 6)):
        table.add_column(heading, justify="right", no_wrap=True, min_width=width)
    table.add_column("name", no_wrap=True, max_width=name_width)
    estimated = study.estimates is not None
    table.add_column(
        "90% interval, precision, recall" if estimated else "other keywords",
        no_wrap=True,
        max_width=max(_console.width - name_width - 26, 10),
    )
    for one, name in shown:
        change = f"{added.get(one.cluster, 0):+,.0f}" if added else f"{one.share:.1%}"
        others = ", ".join(word for word in one.keywords if f" {word} " not in f" {one.name.lower()} ")
        others = _estimate(one) if estimated else others
        table.add_row(str(one.cluster), f"{one.size:,.0f}", change, name, _plain(others[:200], "dim"))
    _console.print(table, "", sep="\n")


def _marked_name(one: "Cluster", is_new: bool) -> str:
    marks = {"NEW": is_new, "(suggested)": one.suggested, "(mixed)": one.mixed}
    return " ".join([*(mark for mark, applies in marks.items() if applies), one.name])


def _facts(study: "Study", fitted: bool) -> Iterator[str]:
    model, details = study.model, study.model.details
    flags, n_clusters = study.flags, len(study.themes)
    shown = f" ({SHOWN_CLUSTERS} shown)" if n_clusters > SHOWN_CLUSTERS else ""
    flagged = ", ".join(f"{count:,} {flag}" for flag, count in flags.items() if flag and count)
    clusters = "1 cluster" if n_clusters == 1 else f"{n_clusters} clusters{shown}"
    yield f"{sum(flags.values()):,} texts, {clusters}. Flagged: {flagged or 'none'}."
    if study.settings.min_confidence:
        yield f"A text has a theme only with a confidence of {study.settings.min_confidence:g} or more."
    if study.settings.reject_weak and flags["weak"]:
        yield "The weak texts are in no cluster, and in no count."
    yield from _coding_facts(study)
    if (mixed := [one.share for one in study.themes if one.mixed]) and not model.multi:
        yield f"Mixed clusters, whose texts have little in common: {len(mixed)}, with {sum(mixed):.0%} of the texts."
    if details.update:
        new, added = details.update.new, details.update.added.items()
        grew = sum(count > 0 and cluster not in new for cluster, count in added)
        yield f"New clusters: {len(new)}. Old clusters that grew: {grew}."
    if fitted and details.history:
        last = details.history[-1]
        verdict = "The fit settled" if model.settled else "The fit had not quite settled"
        moved = "1 text" if last.moved == 1 else f"{last.moved:,} texts"
        yield f"{verdict}: its last sweep moved {moved}, and left {last.clusters} clusters."
    if fitted and details.n_sampled:
        yield f"The clusters were found in a sample of {details.n_sampled:,} distinct texts; every row was assigned."
    if fitted and details.selected:
        yield f"Selected terms: {', '.join(details.selected.terms)}"
    if fitted and details.promoted_words:
        best = [words[0] for words in details.promoted_words.values() if words]
        yield f"Words that the labels promoted most: {', '.join(best[:20]) or 'none'}"


def _coding_facts(study: "Study") -> Iterator[str]:
    details = study.model.details
    if not study.sizes_are_current:
        rows = "The sizes count earlier rows" if study.rows else "The sizes are out of date: they count the rows"
        yield f"{rows} as they were coded before this change. To count them afresh, assign them again."
    if study.model.multi:
        total = sum(one.share for one in study.themes)
        base = _base(study)
        yield f"A text can have several themes or none, so the shares add up to {total:.0%}. Their base is {base}."
    if (unthemed := study.counts.tally.total - study.with_a_theme) >= 0.5:
        reason = ". They hold no subject that enough others share" if study.codeframe.scraps else ""
        yield f"Texts with no theme: {'a weighted ' if study.is_weighted else ''}{unthemed:,.0f}{reason}."
    if n_suggested := sum(one.suggested for one in study.themes):
        yield f"Suggested themes, which the codeframe lacks: {n_suggested}."
    if details.update and details.update.n_moved is not None:
        n_labelled = details.n_picked + details.n_random
        yield f"Rows with a label: {n_labelled:,}. Other rows that moved: {details.update.n_moved:,}."
    if details.n_picked and not study.estimates:
        yield (
            "Picked rows teach the themes, but not how common they are. For counts with intervals, --draw 300, code "
            "those rows, and give them to --coded; if these rows were drawn at random, give --label-kind random."
        )


def _base(study: "Study") -> str:
    if study.is_weighted:
        return f"the texts that say something, which weigh {study.base:,.0f}"
    return f"the {study.base:,.0f} texts that say something"


def _estimate(one: "Cluster") -> str:
    if one.size_low is None:
        return one.estimate
    trust = "too thinly coded" if one.precision is None else f"{one.precision:.2f}, {one.recall:.2f}"
    if one.estimate == "carried":
        trust = "carried over"
    return f"{one.size_low:,} to {one.size_high:,}, {trust}"


def _with_flags(message: str) -> str:
    return re.sub(r"`(\w+)`", lambda name: FLAGS.get(name[1], name[0]), message)


def _plain(text: str, style: str = "") -> Text:
    return Text(_CONTROL.sub(" ", text.replace("\u2068", "").replace("\u2069", "")), style)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"Warning: {_with_flags(str(message))}", "yellow")
