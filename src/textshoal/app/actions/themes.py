"""Editing the codeframe."""

from typing import Annotated

from msgspec import Meta, field

from textshoal.app.actions.base import Action, Name, Prose, unused
from textshoal.app.step import Step
from textshoal.app.uploads import Files
from textshoal.errors import TextshoalError
from textshoal.study import editing
from textshoal.study.project_file import ConflictError
from textshoal.study.study import Study
from textshoal.themes import edits
from textshoal.themes.codeframe import Theme
from textshoal.themes.definitions import keywords_in

GroupName = Annotated[str, Meta(pattern=r"\S", max_length=200)]


class _Edit(Action, frozen=True):
    def edit(self, study: Study) -> Study:
        raise NotImplementedError

    def apply(self, step: Step, files: Files) -> Step:
        return step.then(self.edit(step.study))


class Describe(_Edit, frozen=True):
    """Change what is written of a theme. Whatever is left out stays as it is.

    `was` has what the user saw in those fields. If one of them is now otherwise, that is a conflict.
    """

    theme: int
    name: Name | None = None
    description: Prose | None = None
    keywords: Prose | None = None
    was: dict[str, str] = field(default_factory=dict)

    def label(self) -> str:
        return "Rename" if self.description is None and self.keywords is None else "Edit a theme"

    def edit(self, study: Study) -> Study:
        theme = study.codeframe.find(self.theme)
        self._check_for_conflicts(theme)
        if self.description is not None:
            study = editing.describe(study, theme.id, self.description.strip())
        if self.keywords is not None:
            study = study.edited(edits.change, theme.id, keywords=tuple(keywords_in(self.keywords)))
        if self.name is None or " ".join(self.name.split()) == theme.name:
            return study
        return study.edited(edits.rename, {theme.id: unused(self.name, study.codeframe, but=theme.id)})

    def _check_for_conflicts(self, theme: Theme) -> None:
        description = theme.description or theme.llm_description
        now = {"name": theme.name, "description": description, "keywords": ", ".join(theme.keywords)}
        for name, value in now.items():
            if name in self.was and value not in (self.was[name], getattr(self, name)):
                raise ConflictError(f"Another tab has meanwhile changed its {name} to “{value[:300]}”.")


class Merge(_Edit, frozen=True):
    themes: list[int]

    def edit(self, study: Study) -> Study:
        return study.edited(edits.merge, self.themes)


class Drop(_Edit, frozen=True):
    themes: list[int]

    def edit(self, study: Study) -> Study:
        return study.edited(edits.drop, self.themes)


class Split(_Edit, frozen=True):
    theme: int

    def edit(self, study: Study) -> Study:
        return editing.split(study, self.theme, 2)


class Cut(_Edit, frozen=True):
    n_clusters: int

    def label(self) -> str:
        return f"Make {self.n_clusters} themes"

    def edit(self, study: Study) -> Study:
        return editing.cut(study, self.n_clusters)


class Group(_Edit, frozen=True):
    themes: list[int]
    name: GroupName

    def edit(self, study: Study) -> Study:
        return study.edited(edits.group, self.themes, self.name.strip())


class RenameGroup(_Edit, frozen=True, tag="rename_group"):
    group: int
    name: GroupName

    def label(self) -> str:
        return "Rename a group"

    def edit(self, study: Study) -> Study:
        if self.group not in study.codeframe.members:
            raise TextshoalError("That group no longer has any theme; choose another.")
        return study.edited(edits.rename_group, self.group, self.name.strip())


class Ungroup(_Edit, frozen=True):
    themes: list[int]

    def edit(self, study: Study) -> Study:
        return study.edited(edits.ungroup, self.themes)


class Admit(_Edit, frozen=True):
    """Let the texts that would follow a new theme count in it."""

    theme: int

    def label(self) -> str:
        return "Accept the like texts"

    def edit(self, study: Study) -> Study:
        return study.edited(edits.change, self.theme, awaits_review=False)
