"""Labels: the themes that were given to particular texts."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from textshoal.discovery.encoding import label_key
from textshoal.runtime.arrays import Array, hash_bytes, hash_strings
from textshoal.tables.lists import items_in, split_at
from textshoal.text.packed import PackedTexts
from textshoal.text.tokens import Text, as_string

NO_THEME = "(none)"  # the label of a row that was read, and has no theme
LIST_MARKS = "|;"
_PRINTABLE = bytes(range(ord(" "), ord("~") + 1))
_TONE = re.compile(r"(.*\S)\s*[(（]\s?([-+0−–])\s?[)）]", re.DOTALL)


class Label(Struct, frozen=True, omit_defaults=True, gc=False):
    """A label gives a text exactly these themes. It holds for every copy of the text."""

    key: int  # the text's hash, by which it is known even where the study keeps no texts
    themes: tuple[int, ...]
    text: str | None = None  # masked or left out if the study hides its texts
    row: int = -1  # in the input that it came from, from 0
    giver: Literal["person", "llm"] = "person"
    drawn_from: int | None = None  # the fingerprint of the rows that it was drawn from at random; None if it was picked
    weight: Annotated[float, Meta(ge=0, le=1e300)] = 1.0  # its row's, if it was drawn
    is_pending: bool = False  # it holds for its own text, but nothing has been learnt from it yet
    unasked: tuple[int, ...] = ()  # themes that whoever coded it could not choose
    undivided: tuple[tuple[int, ...], ...] = ()  # sets of themes that were still one theme when it was coded
    tones: tuple[
        tuple[int, Annotated[int, Meta(ge=-1, le=1)]], ...
    ] = ()  # a theme and its tone, for those that have one

    @property
    def unsure(self) -> set[int]:
        """Return the themes that the text was not coded for."""
        return set(self.unasked).union(*self.undivided)


def keys_of(texts: Sequence[Text]) -> Array:
    """Hash each text. Texts that differ only in case or spaces are one text."""
    if not isinstance(texts, PackedTexts):
        return hash_strings(map(_folded, texts))
    untidy = np.flatnonzero(texts.hold_other_than(_PRINTABLE) | texts.have_spare_spaces()).tolist()
    lowered = PackedTexts(texts.data.lower(), texts.starts)
    return hash_bytes(lowered.with_changes({row: _folded(texts[row]) for row in untidy}).encoded())


def _folded(text: Text) -> str:
    return " ".join(as_string(text).split()).casefold()


def names_in(cell: str, marks: str, known: Container[str] = ()) -> list[str]:
    """Return the names in a label's cell: a list, or names with any of the `marks` between. A `known` key is one."""

    def key(name: str) -> str:
        return label_key(without_tone(name.strip(), known)[0])

    names = None if key(cell) in known else items_in(cell)
    if names is None:
        names = [cell]
        for mark in marks:
            names = [piece for name in names for piece in split_at(mark, name, known, key)]
    return [name.strip() for name in names if name.strip()]


def without_tone(name: str, known: Container[str] = ()) -> tuple[str, int | None]:
    """Part a label such as "Food (-)" into its name and its tone. A `known` key is a name as it stands."""
    found = _TONE.fullmatch(name)
    if found is None or label_key(name) in known:
        return name, None
    return found[1], {"+": 1, "0": 0}.get(found[2], -1)


def as_tones(entries: Iterable[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    """Give each theme one tone. One that is both praised and complained of has the tone that it has more often."""
    sums = defaultdict[int, int](int)
    for theme, tone in entries:
        sums[theme] += tone
    return tuple((theme, int(np.sign(sums[theme]))) for theme in sorted(sums))


def with_moved_themes(label: Label, moves: Mapping[int, int]) -> Label:
    """Put other themes in the place of some of a label's, each with the tone of the one before."""
    themes = tuple(sorted({moves.get(theme, theme) for theme in label.themes}))
    return replace(label, themes=themes, tones=as_tones((moves.get(one, one), tone) for one, tone in label.tones))


def superseded(old: Iterable[Label], new: Sequence[Label]) -> tuple[Label, ...]:
    """Put the `new` labels in the place of the `old` ones on the same texts, in an order that hides their history.

    A row of a random sample stays in its sample. If its text is corrected, it takes the new themes.
    """
    corrections = {label.key: label for label in new if label.drawn_from is None}
    drawn = [label for label in new if label.drawn_from is not None]
    sample_of = {label.key: label.drawn_from for label in drawn}
    drawn_rows = {label.row for label in drawn}

    labels = list(drawn)
    unplaced = dict(corrections)
    for label in old:
        if label.key in sample_of:
            is_another_copy = label.drawn_from == sample_of[label.key] and label.row not in drawn_rows
            if is_another_copy:
                labels.append(label)
        elif label.key not in corrections:
            labels.append(label)
        elif label.drawn_from is not None:
            given = corrections[label.key]
            labels.append(replace(given, row=label.row, drawn_from=label.drawn_from, weight=label.weight))
            unplaced.pop(label.key, None)
    labels += [label for label in new if label.drawn_from is None and label.key in unplaced]
    return tuple(sorted(labels, key=lambda label: (label.key, label.row, label.themes)))


def renumbered(label: Label, heir_of: Callable[[int], int | None]) -> Label:
    """Give a label the themes that took over from its own. A theme with no heir leaves it."""

    def heirs(themes: Iterable[int]) -> tuple[int, ...]:
        return tuple(sorted({heir for heir in map(heir_of, themes) if heir is not None}))

    themes = heirs(label.themes)
    undivided = tuple(parts for parts in map(heirs, label.undivided) if len(parts) > 1)
    unasked = tuple(theme for theme in heirs(label.unasked) if theme not in themes)
    tones = as_tones((heir, tone) for theme, tone in label.tones for heir in heirs([theme]))
    return replace(label, themes=themes, unasked=unasked, undivided=undivided, tones=tones)


@dataclass(frozen=True)
class LabelIndex:
    """A label index finds the themes that rows were given.

    Where copies of a text were coded differently, each coded row keeps its own themes, and the commonest coding holds
    for the other copies.
    """

    keys: Array  # sorted
    by_key: dict[int, Label]
    by_row: dict[tuple[int, int], Label]  # by key and row

    @classmethod
    def of(cls, labels: Sequence[Label]) -> "LabelIndex":
        """Index the labels. A pending one hides any other on its text, and a person's hides a language model's."""
        copies = defaultdict[int, list[Label]](list)
        by_people = {label.key for label in labels if label.giver == "person"}
        for label in labels:
            if not label.is_pending and (label.giver == "person" or label.key not in by_people):
                copies[label.key].append(label)
        copies.update((label.key, [label]) for label in labels if label.is_pending)
        by_key, by_row = {}, {}
        for key, own in copies.items():
            usual = by_key[key] = commonest(own)
            by_row.update(
                {(key, one.row): one for one in own if (one.themes, one.tones) != (usual.themes, usual.tones)}
            )
        return cls(np.array(sorted(by_key), np.uint64), by_key, by_row)

    def labels_of(self, keys: Array, first_row: int = 0) -> tuple[Array, list[Label]]:
        """Return the places in `keys` that have a label, and each one's label."""
        places = np.flatnonzero(np.isin(keys, self.keys))
        entries = zip(keys[places].tolist(), (places + first_row).tolist(), strict=True)
        return places, [self.by_row.get((key, row), self.by_key[key]) for key, row in entries]

    def find(self, keys: Array, first_row: int = 0) -> tuple[Array, list[tuple[int, ...]]]:
        """Return the places in `keys` that have a label, and each one's themes."""
        places, labels = self.labels_of(keys, first_row)
        return places, [label.themes for label in labels]

    def find_tones(self, keys: Array, first_row: int = 0) -> tuple[Array, Array, Array]:
        """Return the place in `keys`, the theme and the tone, of each tone that was given."""
        places, labels = self.labels_of(keys, first_row)
        entries = [(at, *given) for at, label in zip(places.tolist(), labels, strict=True) for given in label.tones]
        places, themes, tones = np.array(entries, np.int64).reshape(-1, 3).T
        return places, themes, tones


def commonest(copies: Sequence[Label]) -> Label:
    """Return a label with the themes and tones that most copies have. A tie goes to the earliest row."""
    if len(copies) == 1:
        return copies[0]
    in_order = sorted(copies, key=lambda label: label.row)
    by_themes = Counter(label.themes for label in copies)
    by_tones = Counter((label.themes, label.tones) for label in copies)
    return max(in_order, key=lambda label: (by_themes[label.themes], by_tones[label.themes, label.tones]))
