"""The codeframe: the themes as a person means them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from textshoal.discovery.encoding import label_key
from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array
from textshoal.tables.cells import code_key
from textshoal.text.general import KINDS, Kind, kind_of_name

NO_THEME_ID = -1
ID_DIGITS = 5  # of an id that is kept from another tool
ThemeId = Annotated[int, Meta(ge=0, lt=2**30)]


class Theme(Struct, frozen=True, omit_defaults=True):
    """A theme holds some of the classifier's subclusters, or none if a person made it.

    A seed is the key of a text that stands for the theme and teaches it, without being a label on any row.
    """

    id: ThemeId
    name: str
    group: Annotated[int, Meta(ge=0)]
    subclusters: tuple[int, ...] = ()
    takes: tuple[Kind, ...] = ()  # the kinds of text with no subject that are its own
    description: str = ""  # as a person wrote it
    llm_description: str = ""
    keywords: tuple[str, ...] = ()  # rules that always hold
    examples: tuple[str, ...] = ()  # as a person wrote them, but masked or left out if the study hides its texts
    name_seed: int | None = None  # of the name that it was made with
    other_seeds: tuple[int, ...] = ()  # of its description, if it has a name seed; and of the themes that it took in
    example_seeds: tuple[int, ...] = ()
    is_suggested: bool = False  # the person's table of themes lacks it
    awaits_review: bool = False  # the texts that would follow it do not count until a person has seen them
    parent: int | None = None  # the theme that it was split from
    former_names: tuple[str, ...] = ()
    former_ids: tuple[int, ...] = ()  # of the themes that it took in
    code: str = ""  # its number in a person's codeframe
    former_codes: tuple[str, ...] = ()

    @property
    def seeds(self) -> tuple[int, ...]:
        """Return the seeds that teach it. Keywords say more exactly than a name which texts are meant."""
        if self.name_seed is None or self.keywords:
            return self.other_seeds + self.example_seeds
        return (self.name_seed, *self.other_seeds, *self.example_seeds)

    @property
    def is_general(self) -> bool:
        """Say whether the theme is for texts with no subject, as general praise is.

        One that has clusters too, as a codeframe's does, is general only while it is named so.
        """
        return bool(self.takes) and (not self.subclusters or kind_of_name(self.name) is not None)

    @property
    def is_defined(self) -> bool:
        """Say whether a person has defined the theme by more than a new name."""
        return bool(self.description or self.keywords or self.seeds or not self.subclusters)


class Group(Struct, frozen=True):
    name: str
    is_given: bool = False  # a person named it, so it does not follow the name of its only theme


@dataclass(frozen=True)
class Codeframe:
    """A codeframe lists the themes in the order of their ids. An id is never used again."""

    themes: tuple[Theme, ...]
    groups: tuple[Group, ...]
    next_id: ThemeId
    first_later_id: int  # themes from this id on were made after the fit
    is_listed: bool = False  # a person gave a table of themes, so any that is found later is only suggested
    scraps: tuple[int, ...] = ()  # the subclusters that the fit left with no theme, for having no one subject

    def __getitem__(self, theme: int) -> Theme:
        return self._by_id[theme]

    def __contains__(self, theme: int) -> bool:
        return theme in self._by_id

    @cached_property
    def _by_id(self) -> dict[int, Theme]:
        return {theme.id: theme for theme in self.themes}

    @cached_property
    def ids(self) -> Array:
        return np.array([theme.id for theme in self.themes], np.int64)

    @cached_property
    def names(self) -> dict[int, str]:
        return {theme.id: theme.name for theme in self.themes}

    @cached_property
    def has_codes(self) -> bool:
        return any(theme.code for theme in self.themes)

    @cached_property
    def members(self) -> dict[int, tuple[int, ...]]:
        """Return the ids of each group's themes, by the number of each group that has any."""
        numbers = sorted({theme.group for theme in self.themes})
        return {number: tuple(one.id for one in self.themes if one.group == number) for number in numbers}

    @cached_property
    def heirs(self) -> dict[int, int]:
        """Return the theme that each id now means: its own, or the one that took it in."""
        return {former: theme.id for theme in self.themes for former in (*theme.former_ids, theme.id)}

    def theme_of(self, n_subclusters: int) -> Array:
        """Return each subcluster's theme, or -1."""
        themes = np.full(n_subclusters, NO_THEME_ID, np.int64)
        for theme in self.themes:
            themes[list(theme.subclusters)] = theme.id
        return themes

    @cached_property
    def takers(self) -> tuple[int, ...]:
        """Return the theme that takes each kind of text with no subject, or -1. Of several, the earliest does."""
        return tuple(next((one.id for one in self.themes if kind in one.takes), NO_THEME_ID) for kind in KINDS)

    def find(self, theme: int | str) -> Theme:
        """Return the theme that has this id or this name."""
        if isinstance(theme, Integral) and int(theme) in self:
            return self[int(theme)]
        named = [one for one in self.themes if one.name == theme]
        if len(named) != 1:
            raise TextshoalError(f"The model has no single cluster {theme!r}; it may have been merged or dropped.")
        return named[0]

    def listed(self, ids: Iterable[int]) -> str:
        """Quote these themes' names, for a message."""
        return quoted(self[theme].name for theme in ids)

    def with_themes(self, changed: Iterable[Theme], without: Iterable[int] = ()) -> "Codeframe":
        """Put in the `changed` themes, which may be new, and take out those of the ids `without`."""
        themes = self._by_id | {theme.id: theme for theme in changed}
        next_id = max(self.next_id, max(themes, default=-1) + 1)
        for theme in without:
            del themes[theme]
        return replace(self, themes=tuple(themes[theme] for theme in sorted(themes)), next_id=next_id)

    def with_group(self, name: str, *, is_given: bool) -> tuple["Codeframe", int]:
        """Return a codeframe that has a group of this name, and that group's number."""
        keys = [label_key(group.name) for group in self.groups]
        if label_key(name) not in keys:
            return replace(self, groups=(*self.groups, Group(name, is_given))), len(self.groups)
        number = keys.index(label_key(name))
        if is_given:
            return self.with_groups({number: Group(self.groups[number].name, is_given=True)}), number
        return self, number

    def as_listed(self) -> "Codeframe":
        return replace(self, is_listed=True)

    def with_groups(self, changed: Mapping[int, Group]) -> "Codeframe":
        return replace(self, groups=tuple(changed.get(number, group) for number, group in enumerate(self.groups)))


def as_an_id(label: str) -> int | None:
    """Return the whole number that a label is, if a theme can have it for an id."""
    number = code_key(label)
    return int(number) if number.isascii() and number.isdecimal() and len(number) <= ID_DIGITS else None


def quoted(names: Iterable[str], most: int = 60) -> str:
    """Join some names in quotation marks, for a message."""
    names = list(names)
    shown = ", ".join(repr(name[:80]) for name in names[:most])
    if len(names) > most:
        return f"{shown} and {len(names) - most:,} more"
    return shown
