"""Taking in a codeframe table: its rows rename, describe, group, merge and add themes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import structs

from textshoal.discovery.encoding import label_key
from textshoal.text.general import kind_of_name
from textshoal.text.privacy import Privacy
from textshoal.themes import edits
from textshoal.themes.codeframe import Codeframe, Theme
from textshoal.themes.decisions import Decisions
from textshoal.themes.definitions import Definition, by_name, combined
from textshoal.themes.labels import keys_of


def take_table(
    decisions: Decisions, table: Sequence[Definition], drafted: Mapping[int, Definition], privacy: Privacy
) -> Decisions:
    """Apply a table to the themes. Those that it lacks become suggestions.

    `drafted` holds the description and examples that we write for each theme where a person has written none. A cell
    that comes back as we wrote it is not the person's.
    """
    shown = {
        theme.id: as_definition(theme, decisions.codeframe, drafted[theme.id]) for theme in decisions.codeframe.themes
    }
    matches = _matches(table, shown)
    names: dict[int | str, str] = {}
    for numbers in by_name(table):
        name = table[numbers[0]].name
        matched = [number for number in numbers if number in matches]
        others = [table[number] for number in numbers if number not in matches]
        for number in matched:
            theme = matches[number]
            decisions = _revised(decisions, table[number], theme, shown[theme], drafted[theme], privacy)
        # The theme that already has the name takes in the others.
        ids = sorted(
            (matches[number] for number in matched), key=lambda one: label_key(shown[one].name) != label_key(name)
        )
        if others:
            ids.append(decisions.codeframe.next_id)
            decisions = _added(decisions, combined(others), privacy)
        if len(ids) > 1:
            decisions = edits.merge(decisions, ids)
        names[ids[0]] = name

    decisions = edits.rename(decisions, names)
    codeframe = decisions.codeframe
    codes = {row.code for row in table}
    lacking = [
        structs.replace(theme, is_suggested=True, code="" if theme.code in codes else theme.code)
        for theme in codeframe.themes
        if theme.id not in names
    ]
    return decisions.with_codeframe(codeframe.with_themes(lacking).as_listed())


def as_definition(theme: Theme, codeframe: Codeframe, drafted: Definition) -> Definition:
    """Write a theme as a row of a codeframe table."""
    return Definition(
        name=theme.name,
        description=theme.description or drafted.description,
        keywords=list(theme.keywords),
        examples=list(theme.examples) or drafted.examples,
        group=codeframe.groups[theme.group].name,
        code=theme.code if codeframe.has_codes else None,
    )


def written_fields(row: Definition, privacy: Privacy) -> dict[str, Any]:
    """Return the fields of a new `Theme` that a row gives, beside its name and group."""
    kind = kind_of_name(row.name)
    return {
        "takes": (kind,) if kind else (),
        "code": row.code or "",
        "description": row.description or "",
        "keywords": tuple(row.keywords or ()),
        "name_seed": _keys([row.plain_name])[0],
        "other_seeds": _keys([row.description]) if row.description else (),
        **_example_fields(row.examples or [], privacy),
    }


def description_fields(theme: Theme, description: str) -> dict[str, Any]:
    """Return the fields that a new description changes. It teaches only a theme that was made from its wording."""
    if theme.name_seed is None or description == theme.description:
        return {"description": description}
    old = _keys([theme.description, *theme.description.splitlines()])
    seeds = [seed for seed in theme.other_seeds if seed not in old]
    if description:
        seeds += _keys([description])
    return {"description": description, "other_seeds": tuple(seeds)}


def _added(decisions: Decisions, row: Definition, privacy: Privacy) -> Decisions:
    theme = decisions.codeframe.next_id
    decisions = edits.add(decisions, row.name, **written_fields(row, privacy))
    if row.group:
        return edits.group(decisions, [theme], row.group)
    return decisions


def _revised(
    decisions: Decisions, row: Definition, theme: int, shown: Definition, drafted: Definition, privacy: Privacy
) -> Decisions:
    """Change what the row says otherwise than the theme does. A column that the table lacks changes nothing."""
    changes: dict[str, Any] = {}
    if row.description is not None and _lines(row.description) != _lines(shown.description):
        description = "" if row.description == drafted.description else row.description
        changes |= description_fields(decisions.codeframe[theme], description)
    if row.code is not None:
        changes["code"] = row.code
    if row.keywords is not None:
        changes["keywords"] = tuple(row.keywords)
    if row.examples is not None and row.examples != shown.examples:
        changes |= _example_fields([] if row.examples == drafted.examples else row.examples, privacy)
        # An example that is stored masked comes back so, and still teaches as it was first written.
        old = decisions.codeframe[theme]
        first_written = dict(zip(old.examples, old.example_seeds, strict=False))
        if old.examples and changes["examples"]:
            pairs = zip(changes["examples"], changes["example_seeds"], strict=True)
            changes["example_seeds"] = tuple(first_written.get(example, seed) for example, seed in pairs)
    decisions = edits.change(decisions, theme, **changes)
    if row.group and row.group != shown.group:
        return edits.group(decisions, [theme], row.group)
    return decisions


def _example_fields(examples: Sequence[str], privacy: Privacy) -> dict[str, Any]:
    stored = (privacy.shown(example) for example in examples)
    return {"examples": tuple(text for text in stored if text is not None), "example_seeds": _keys(examples)}


def _matches(table: Sequence[Definition], shown: Mapping[int, Definition]) -> dict[int, int]:
    """Find the theme that each row means: by its name or, if it was renamed, by its description, examples or code."""
    tests: list[Callable[[Definition, Definition], bool]] = [
        lambda row, theme: _has_the_name(row, theme) and _says_the_same(row, theme),
        _has_the_name,
        _says_the_same,
    ]
    # Another codeframe has its own numbers, so they count only if most rows show that it is the same one.
    n_agreeing = sum(
        any(_has_the_name(row, one) and _has_the_code(row, one) for one in shown.values()) for row in table
    )
    if n_agreeing >= len(table) / 2:
        tests.append(_has_the_code)
    matches: dict[int, int] = {}
    unmatched = dict(shown)
    for test in tests:
        for number, row in enumerate(table):
            if number not in matches:
                theme = next((theme for theme, own in unmatched.items() if test(row, own)), None)
                if theme is not None:
                    matches[number] = theme
                    del unmatched[theme]
    return matches


def _has_the_name(row: Definition, theme: Definition) -> bool:
    return label_key(row.name) == label_key(theme.name)


def _has_the_code(row: Definition, theme: Definition) -> bool:
    return bool(row.code) and row.code == theme.code


def _says_the_same(row: Definition, theme: Definition) -> bool:
    if row.description and _lines(row.description) == _lines(theme.description):
        return True
    return bool(row.examples) and set(row.examples or ()) == set(theme.examples or ())


def _lines(text: str | None) -> list[str]:
    """Split a cell into its lines, whose ends a spreadsheet may change."""
    return (text or "").strip().splitlines()


def _keys(texts: Sequence[str]) -> tuple[int, ...]:
    return tuple(keys_of(texts).tolist())
