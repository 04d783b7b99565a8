"""From the names that a person typed beside some rows, to labels."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from textshoal.discovery.encoding import label_key
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import mix_bits
from textshoal.runtime.progress import warn
from textshoal.study.model import Model
from textshoal.study.quotes import LONGEST_QUOTE
from textshoal.study.rows import Rows
from textshoal.tables.cells import code_key
from textshoal.tables.lists import is_list_mark
from textshoal.text.privacy import Privacy
from textshoal.text.tokens import Text, as_string
from textshoal.themes.codeframe import NO_THEME_ID, Codeframe, quoted
from textshoal.themes.definitions import Definition
from textshoal.themes.kept_texts import KeptTexts
from textshoal.themes.labels import LIST_MARKS, NO_THEME, Label, as_tones, names_in, without_tone

REFERENCE_TEXTS = 5000  # they place a threshold several times as exactly as a sample of 300 gives a share
Tones = Mapping[int, Mapping[int, int]]  # by row and theme


class Given(NamedTuple):
    """What was typed for one row, in one cell or several."""

    cells: tuple[str, ...]
    is_random: bool


@dataclass(frozen=True)
class Answers:
    """The answers are the names that each labelled row was given, before they are matched with themes."""

    names_by_row: dict[int, tuple[str, ...]]  # in the order of the rows
    random_rows: frozenset[int]
    tones_by_row: dict[int, list[tuple[str, int]]]  # each name that came with a tone, and that tone

    @classmethod
    def of(cls, given: Mapping[int, Given], multi: bool, known: Mapping[str, str]) -> "Answers":
        """Split the cells into names. `known` has the name that each of some keys means, as `spellings` gives it."""
        cells = {cell for one in given.values() for cell in one.cells}
        has_comma_lists = is_list_mark(",", cells, lambda name: label_key(without_tone(name)[0]))
        entries_in = {cell: _entries(cell, multi, has_comma_lists, known) for cell in cells}
        if has_comma_lists and not multi:
            warn("Labels that hold commas are each taken as one theme; if they list several, give `multi`.")
        names_by_row, tones_by_row = {}, {}
        for row in sorted(given):
            entries = [entry for cell in given[row].cells for entry in entries_in[cell]]
            names = {label_key(name): name for name, _ in entries}
            tones_by_row[row] = [(name, tone) for name, tone in entries if tone is not None]
            if len(names) > 1 and not multi:
                raise TextshoalError(
                    f"Row {row + 1} is coded more than once, as {quoted(names.values())}; keep one, or give `multi`."
                )
            if names:
                names_by_row[row] = tuple(names.values())
        if not names_by_row:
            raise TextshoalError("No row has a label; fill in a few for each theme, or leave the labels out.")
        return cls(names_by_row, frozenset(row for row in names_by_row if given[row].is_random), tones_by_row)

    @property
    def uses(self) -> Counter[str]:
        """Count the rows that have each name, by its key."""
        return Counter(label_key(name) for names in self.names_by_row.values() for name in names)

    @property
    def names(self) -> list[str]:
        """Return the distinct names, each as it was typed most often, without the label for no theme."""
        uses = Counter(name for names in self.names_by_row.values() for name in names)
        usual: dict[str, str] = {}
        for name in sorted(uses, key=lambda name: (-uses[name], name)):
            usual.setdefault(label_key(name), name)
        return [usual[key] for key in sorted(usual) if key != NO_THEME]

    @property
    def n_picked(self) -> int:
        return len(self.names_by_row) - len(self.random_rows)

    def known_in(self, codeframe: Codeframe, what: str) -> dict[str, int]:
        """Return the theme of each name's key, where the labels may found no theme."""
        known = known_names(codeframe)
        unknown = [name for name in self.names if label_key(name) not in known]
        if unknown:
            raise TextshoalError(f"These {what} name no theme: {quoted(unknown)}; add or correct each.")
        return known

    def as_labels(self, rows: Rows, ids: Mapping[str, int], privacy: Privacy) -> list[Label]:
        """Make the labels, from the theme of each name's key."""
        themes = {
            row: [ids.get(label_key(name), NO_THEME_ID) for name in names] for row, names in self.names_by_row.items()
        }
        tones = {
            row: dict(as_tones((ids.get(label_key(name), NO_THEME_ID), tone) for name, tone in entries))
            for row, entries in self.tones_by_row.items()
        }
        return labels_on(rows, themes, privacy, self.random_rows, tones)


def spellings(themes: Sequence[Definition]) -> dict[str, str]:
    """Return the name that each way of writing these themes means, by its key: a name, a code, or both."""
    known: dict[str, str] = {}
    for one in themes:
        if one.group:
            known |= {label_key(f"{one.group}{mark}{one.name}"): one.name for mark in (":", ">", "/", " - ")}
        if one.code:
            known |= {label_key(f"{one.code}{gap}{one.name}"): one.name for gap in (" ", ". ", " - ", ":")}
            known |= dict.fromkeys((label_key(one.code), code_key(one.code)), one.name)
    return known | {label_key(one.name): one.name for one in themes}


def spellings_in(codeframe: Codeframe) -> dict[str, str]:
    """Do as `spellings`, for a model's themes with the names and codes that they once had."""
    former = [Definition(name) for theme in codeframe.themes for name in theme.former_names]
    former += [Definition(theme.name, code=code) for theme in codeframe.themes for code in theme.former_codes]
    present = [Definition(one.name, group=codeframe.groups[one.group].name, code=one.code) for one in codeframe.themes]
    return spellings([*former, *present])


def _entries(cell: str, multi: bool, has_comma_lists: bool, known: Mapping[str, str]) -> list[tuple[str, int | None]]:
    """Return each name in a cell with its tone, if it has one."""

    def entries(marks: str) -> list[tuple[str, int | None]]:
        return [without_tone(name, known) for name in names_in(cell, marks, known)]

    def meaning(name: str) -> str | None:
        return known.get(label_key(name)) or known.get(code_key(name))

    if not multi:
        return [(meaning(name) or name, tone) for name, tone in entries("")]
    found = entries(LIST_MARKS + "," if has_comma_lists else LIST_MARKS)
    for marks in (LIST_MARKS + ",", LIST_MARKS + ", "):  # known names are a list, whatever stands between them
        if known and not all(meaning(name) for name, _ in found) and all(meaning(name) for name, _ in entries(marks)):
            found = entries(marks)
    return [(meaning(name) or name, tone) for name, tone in found]


def labels_on(
    rows: Rows,
    themes: Mapping[int, Iterable[int]],
    privacy: Privacy,
    random_rows: frozenset[int] = frozenset(),
    tones: Tones | None = None,
) -> list[Label]:
    """Make a label for each of these rows, in their order. A blank row is in no sample, since none is ever drawn."""
    numbers = sorted(themes)
    labels = []
    for row, text, key in zip(
        numbers, map(as_string, rows.texts_at(numbers)), rows.keys[numbers].tolist(), strict=True
    ):
        own = tuple(sorted({theme for theme in themes[row] if theme != NO_THEME_ID}))
        given = (tones or {}).get(row, {})
        own_tones = tuple((theme, given[theme]) for theme in own if theme in given)
        label = Label(key, own, shown_in_a_label(text, privacy), row, tones=own_tones)
        if row in random_rows and text.strip():
            label = structs.replace(label, drawn_from=rows.fingerprint, weight=float(rows.weights[row]))
        labels.append(label)
    return labels


def shown_in_a_label(text: Text, privacy: Privacy) -> str | None:
    shown = privacy.shown(as_string(text))
    # JSON input can hold half of a surrogate pair, which no file can.
    return shown and shown[:LONGEST_QUOTE].encode(errors="replace").decode()


def known_names(codeframe: Codeframe) -> dict[str, int]:
    """Return the theme that each label can mean, by its key: a name, a former name, or an id if there are no codes."""
    ids = {NO_THEME: NO_THEME_ID, str(NO_THEME_ID): NO_THEME_ID}
    if not codeframe.has_codes:
        ids |= {str(number): heir for number, heir in codeframe.heirs.items()}
    for theme in reversed(codeframe.themes):
        ids |= {label_key(name): theme.id for name in theme.former_names}
    return ids | {label_key(theme.name): theme.id for theme in reversed(codeframe.themes)}


def warn_of_lists(new_names: Sequence[str]) -> None:
    several = [name for name in new_names if len(names_in(name, LIST_MARKS)) > 1]
    if several:
        warn(f"The label {several[0][:80]!r} is taken as one theme; if it lists several, give `multi`.")


def with_reference(model: Model, rows: Rows, privacy: Privacy) -> Model:
    """Keep some of the uncoded rows that the sample was drawn from, so that thresholds can be set without the rows.

    They are chosen by priority sampling (Duffield, Lund and Thorup), which keeps any much-repeated text. A model that
    may hold no texts keeps none.
    """
    sample = model.decisions.teaching_sample
    if not sample or sample[0].drawn_from != rows.fingerprint:
        return model
    weights = rows.weights.copy()
    weights[[label.row for label in sample]] = 0
    keys, kind = np.unique(rows.keys, return_inverse=True)
    weights = np.bincount(kind, weights)
    priorities = weights / ((mix_bits(keys) + 0.5) / 2.0**64)
    order = np.argsort(-priorities, kind="stable")
    bar = priorities[order[REFERENCE_TEXTS]] if len(keys) > REFERENCE_TEXTS else 0
    chosen = keys[priorities > bar] if privacy.keep_texts else keys[:0]
    texts = KeptTexts.joined(
        [model.reference.only(()), rows.kept_texts(chosen.tolist(), model.coder())]
    ).without_blanks()
    reference = replace(texts, weights=np.maximum(weights[np.searchsorted(keys, texts.keys)], bar))
    return replace(model, reference=reference)
