"""Renaming, describing, grouping, adding, merging and dropping themes. Each edit turns decisions into decisions."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from msgspec import structs

from textshoal.discovery.encoding import label_key
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import warn
from textshoal.text.general import NAMES
from textshoal.themes.codeframe import Group, Theme
from textshoal.themes.decisions import Decisions
from textshoal.themes.labels import renumbered

Entry = TypeVar("Entry")


def change(decisions: Decisions, theme: int | str, **fields: Any) -> Decisions:
    """Set some fields of one theme, such as its description or its keywords."""
    codeframe = decisions.codeframe
    return decisions.with_codeframe(codeframe.with_themes([structs.replace(codeframe.find(theme), **fields)]))


def rename(decisions: Decisions, names: Mapping[int | str, str]) -> Decisions:
    """Rename themes. A group that is only called after its one theme is renamed with it."""
    codeframe = decisions.codeframe
    new_names = {codeframe.find(theme).id: name for theme, name in names.items()}
    if not all(isinstance(name, str) and name.strip() for name in new_names.values()):
        raise TextshoalError("A cluster's name must be text, and cannot be blank.")
    group_sizes = Counter(theme.group for theme in codeframe.themes)
    themes, groups = [], {}
    for theme_id, name in new_names.items():
        theme = codeframe[theme_id]
        former_names = tuple(former for former in distinct([*theme.former_names, theme.name]) if former != name)
        themes.append(structs.replace(theme, name=name, former_names=former_names, is_suggested=False))
        if group_sizes[theme.group] == 1 and codeframe.groups[theme.group] == Group(theme.name, is_given=False):
            groups[theme.group] = Group(name)
    codeframe = codeframe.with_themes(themes).with_groups(groups)
    uses = Counter(map(label_key, codeframe.names.values()))
    alike = [name for name in new_names.values() if uses[label_key(name)] > 1]
    if alike:
        warn(f"Several clusters are now named {alike[0][:80]!r}, and are still counted apart; merge them to join them.")
    return decisions.with_codeframe(codeframe)


def group(decisions: Decisions, themes: Iterable[int | str], name: str) -> Decisions:
    """Put themes in the group of this name, which may be new."""
    codeframe, number = decisions.codeframe.with_group(name, is_given=True)
    moved = [structs.replace(codeframe.find(theme), group=number) for theme in themes]
    return decisions.with_codeframe(codeframe.with_themes(moved))


def rename_group(decisions: Decisions, number: int, name: str) -> Decisions:
    """Rename a group. If another has that name, the two become one."""
    codeframe = decisions.codeframe
    if any(label_key(one.name) == label_key(name) for at, one in enumerate(codeframe.groups) if at != number):
        return group(decisions, codeframe.members[number], name)
    return decisions.with_codeframe(codeframe.with_groups({number: Group(name, is_given=True)}))


def ungroup(decisions: Decisions, themes: Iterable[int | str]) -> Decisions:
    """Put each of these themes in a group of its own."""
    codeframe = decisions.codeframe
    for theme in [codeframe.find(theme) for theme in themes]:
        alone = structs.replace(theme, group=len(codeframe.groups))
        codeframe = replace(codeframe, groups=(*codeframe.groups, Group(theme.name))).with_themes([alone])
    return decisions.with_codeframe(codeframe)


def add(decisions: Decisions, name: str, **fields: Any) -> Decisions:
    """Add a theme with the next id, in a group of its own. No label so far was coded for it."""
    codeframe = replace(decisions.codeframe, groups=(*decisions.codeframe.groups, Group(name)))
    theme = structs.replace(Theme(codeframe.next_id, name, len(codeframe.groups) - 1), **fields)
    labels = tuple(structs.replace(label, unasked=(*label.unasked, theme.id)) for label in decisions.labels)
    return replace(decisions, codeframe=codeframe.with_themes([theme]), labels=labels)


def count_non_answers(decisions: Decisions) -> Decisions:
    """Add a theme for the non-answers, unless some theme has them."""
    if any("non_answer" in theme.takes for theme in decisions.codeframe.themes):
        return decisions
    return add(decisions, NAMES["non_answer"], takes=("non_answer",))


def merge(decisions: Decisions, themes: Iterable[int | str]) -> Decisions:
    """Let the first theme take in the others, with all that was written of them. It keeps its id, name and group."""
    codeframe = decisions.codeframe
    ids = distinct(codeframe.find(theme).id for theme in themes)
    if len(ids) < 2:
        raise TextshoalError("Merging needs two or more different clusters.")
    merged = _merged([codeframe[theme] for theme in ids])
    labels = tuple(renumbered(label, lambda theme: merged.id if theme in ids else theme) for label in decisions.labels)
    return replace(decisions, codeframe=codeframe.with_themes([merged], without=ids[1:]), labels=labels)


def drop(decisions: Decisions, themes: Iterable[int | str]) -> Decisions:
    """End themes. The texts of their clusters and their labels get no theme in their place."""
    codeframe = decisions.codeframe
    ids = {codeframe.find(theme).id for theme in themes}
    if len(ids) == len(codeframe.themes):
        raise TextshoalError("That would drop every cluster; keep at least one.")
    labels = tuple(renumbered(label, lambda theme: None if theme in ids else theme) for label in decisions.labels)
    return replace(decisions, codeframe=codeframe.with_themes([], without=ids), labels=labels)


def distinct(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    """Return each entry once, in the order that they first come."""
    return tuple(dict.fromkeys(entries))


def joined_descriptions(descriptions: Iterable[str]) -> str:
    return "\n".join(distinct(description for description in descriptions if description))


def _merged(themes: Sequence[Theme]) -> Theme:
    first, *others = themes
    seeds = [seed for theme in others for seed in theme.seeds if seed not in theme.example_seeds]
    return structs.replace(
        first,
        subclusters=tuple(sorted(subcluster for theme in themes for subcluster in theme.subclusters)),
        takes=distinct(kind for theme in themes for kind in theme.takes),
        description=joined_descriptions(theme.description for theme in themes),
        llm_description="",
        keywords=distinct(keyword for theme in themes for keyword in theme.keywords),
        examples=distinct(example for theme in themes for example in theme.examples),
        other_seeds=distinct([*first.other_seeds, *seeds]),
        example_seeds=distinct(seed for theme in themes for seed in theme.example_seeds),
        is_suggested=all(theme.is_suggested for theme in themes),
        awaits_review=any(theme.awaits_review for theme in themes),
        former_names=distinct(
            [*first.former_names, *(name for one in others for name in (*one.former_names, one.name))]
        ),
        former_codes=distinct(
            [*first.former_codes, *(code for one in others for code in (*one.former_codes, one.code) if code)]
        ),
        former_ids=distinct([*first.former_ids, *(old for one in others for old in (*one.former_ids, one.id))]),
    )
