"""The groups of a codeframe, as people lay them out: in heading rows, or written only beside their first theme."""

import re
from collections import defaultdict
from dataclasses import replace

from textshoal.discovery.encoding import label_key
from textshoal.runtime.progress import note
from textshoal.themes.codeframe import quoted
from textshoal.themes.definitions import Definition

_NET = re.compile(
    r"(?i:[(\[]\s*(?P<sub>sub-? ?)?net\s*[)\]]|^net\s*[:–-]\s)|^NET\s|[\s:–-]NET$|^SUB-?NET\b|\sSUB-?NET$"
)
_CATCH_ALL = re.compile(r"(?:all )?others?(?: .*)?|misc\.?|miscellaneous|general|sonstiges|autres?|otros?|outros?")


def under_their_headings(rows: list[Definition]) -> list[Definition]:
    """Turn heading rows into the group of the rows below them. A blank row ends a group, and is left out."""
    themes: list[Definition] = []
    group, n_members = None, 0
    for row, below in zip(rows, [*rows, Definition("")][1:], strict=True):
        heading = _heading(row, below)
        if heading is not None:
            if not (group and re.search(r"(?i)sub-? ?net", row.name)):  # there are only two levels
                group, n_members = heading, 0
        elif any(row.as_row().values()):
            themes.append(replace(row, group=group if group and not row.group else row.group))
            n_members += 1
        elif n_members:
            group = None
    return themes


def filled_down(rows: list[Definition], source: str) -> list[Definition]:
    """Give a row with no group that of the row above, if every group is written only once, from the first row on."""
    groups = [label_key(row.group) for row in rows if row.group]
    if not rows or not rows[0].group or len(set(groups)) < len(groups) or len(groups) == len(rows):
        return rows
    filled, group = [], None
    for row in rows:
        if row.group:
            group = None if label_key(row.group) == label_key(row.name) else row.group
        filled.append(replace(row, group=row.group or group or ""))
    if filled != rows:
        note(f"{source} names each group only once, so a row with no group is put in the one above it.")
    return filled


def told_apart(rows: list[Definition], source: str, *, may_merge: bool) -> list[Definition]:
    """Put its group before a name that several groups have. Rows that `may_merge` do, but for those such as Other."""
    groups = defaultdict[tuple[str, str], set[str]](set)
    for row in rows:
        groups[label_key(row.name), row.question or ""].add(label_key(row.group or ""))

    def is_shared(row: Definition) -> bool:
        is_apart = not may_merge or _CATCH_ALL.fullmatch(label_key(row.name)) is not None
        return bool(row.group) and is_apart and len(groups[label_key(row.name), row.question or ""]) > 1

    shared = list(dict.fromkeys(row.name for row in rows if is_shared(row)))
    if shared:
        note(f"{source} has {quoted(shared, 5)} in several groups, so each is named with its group.")
    return [replace(row, name=f"{row.group}: {row.name}") if is_shared(row) else row for row in rows]


def _heading(row: Definition, below: Definition) -> str | None:
    """Return the name of the group that a row heads, or None if it is no heading."""
    if row.keywords or row.examples:
        return None
    if not row.name:
        alone = row.group or (row.code if row.code and not row.code[0].isdigit() else None)
        return _without_net(alone) if alone and not row.description else None
    if _NET.search(row.name) or (row.code or "").casefold() == "net":
        return _without_net(row.name)
    if row.code == "" and below.code and not (row.group or row.description):
        return row.name.rstrip(":")
    return None


def _without_net(name: str) -> str:
    return _NET.sub("", name).strip(" :–-") or name
