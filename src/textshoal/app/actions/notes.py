"""What an action says of the texts that it changed."""

from collections.abc import Collection

import numpy as np

from textshoal.app.step import Step
from textshoal.runtime.progress import note
from textshoal.study import teaching
from textshoal.study.study import Study
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.codings import Codings, moved_rows


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def note_coded(step: Step, rows: Collection[int], verb: str) -> None:
    """Say how many texts a change to these rows reaches, since a text's copies change with it."""
    keys = step.table.rows.keys
    n_texts = int(np.isin(keys, keys[list(rows)]).sum())
    message = f"{verb} {counted(n_texts, 'text')}"
    if n_texts > len(rows):
        message += f": the {len(rows):,} that you chose, and {n_texts - len(rows):,} with the same words"
    note(f"{message}. Saved.")


def note_earlier_texts(before: Codings, after: Codings, new: list[int]) -> None:
    """Say what a later file did to the earlier texts, which `before` holds."""
    joined = np.unique(after.pairs.row[np.isin(after.pairs.theme, new) & (after.pairs.row < len(before))])
    if len(joined):
        note(f"Earlier texts that are in the new themes: {len(joined):,}.")
    moved = np.setdiff1d(moved_rows(before, after), joined)
    if n_moved := np.sum(moved < len(before)):
        note(f"{n_moved:,} of the earlier texts changed themes.")


def note_tones(before: Step, after: Step) -> None:
    old_tones, new_tones = before.tones, after.tones
    if old_tones is None or new_tones is None:
        return
    _, old, new = np.intersect1d(before.codings.pairs.keys, after.codings.pairs.keys, return_indices=True)
    n_changed = np.count_nonzero(np.nan_to_num(old_tones[old]) != np.nan_to_num(new_tones[new]))
    if n_changed:
        note(f"Other tones that changed: {n_changed:,}.")


def note_followers(study: Study, new: list[int]) -> None:
    for theme in new:
        n_rows = len(teaching.followers(study, theme))
        if n_rows:
            note(f"Other texts that are like {study.codeframe[theme].name!r}, for you to look at: {n_rows:,}.")


def note_changed_themes(before: Codeframe, after: Codeframe) -> None:
    n_merged = sum(after.heirs.get(theme, theme) != theme for theme in before.names)
    n_renamed = sum(after.names.get(theme, name) != name for theme, name in before.names.items())
    n_added = len(after.names.keys() - before.names.keys())
    note(f"Themes that the codeframe renamed: {n_renamed:,}; merged into others: {n_merged:,}; added: {n_added:,}.")
