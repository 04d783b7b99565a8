"""What all actions have in common."""

from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from textshoal.app.step import Step
from textshoal.app.uploads import Files
from textshoal.discovery.encoding import label_key
from textshoal.errors import TextshoalError
from textshoal.study.project_file import key_of
from textshoal.study.project_state import Upload
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.labels import NO_THEME

Name = Annotated[str, Meta(max_length=200)]
Prose = Annotated[str, Meta(max_length=5000)]


class Action(Struct, tag_field="action", tag=str.lower, frozen=True, forbid_unknown_fields=True):
    is_slow: ClassVar[bool] = False  # so it runs in the background
    has_lasting_notes: ClassVar[bool] = False  # those of any other action are kept only if they are warnings

    def label(self) -> str:
        return type(self).__name__

    def apply(self, step: Step, files: Files) -> Step:
        raise NotImplementedError


class WithFile(Action, frozen=True):
    is_slow = True
    has_lasting_notes = True
    name: str
    content: bytes

    @property
    def upload(self) -> Upload:
        return Upload(self.name, key_of(self.content))

    def with_this_file(self, files: Files) -> Files:
        own_key = self.upload.key
        return lambda key: self.content if key == own_key else files(key)


def unused(name: str, codeframe: Codeframe, but: int = -1) -> str:
    """Return the name, if it is fit for a theme and no theme `but` this one has it."""
    name = " ".join(name.split())
    if not name or label_key(name) == NO_THEME:
        raise TextshoalError("Give the theme a name.")
    if any(label_key(theme.name) == label_key(name) for theme in codeframe.themes if theme.id != but):
        raise TextshoalError(f"Another theme is already called {name!r}; choose another name, or merge the two.")
    return name
