"""A survey's studies: one for each open question, of which some may have the same themes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from textshoal.errors import RepliesNeededError, TextshoalError
from textshoal.runtime.progress import holding_messages, note
from textshoal.study.study import Study
from textshoal.tables.cells import name_key
from textshoal.themes.codeframe import quoted


@dataclass(frozen=True)
class Studies:
    """These are the studies of one file or model. Without questions there is just one."""

    studies: list[Study]
    questions: list[str]
    frames: list[int]  # for each study, the place of the first one that has the same themes

    @classmethod
    def of(cls, study: Study) -> "Studies":
        return cls([study], [], [0])

    def place(self, question: str | None) -> int:
        """Find a question by its column's name, or by its number from 1. The only study needs neither."""
        if question is None and len(self.studies) == 1:
            return 0
        if not self.questions:
            raise TextshoalError("This model has no questions; leave `question` out.")
        return place_of(question, self.questions)

    def with_study(self, place: int, study: Study) -> "Studies":
        """Put in one question's study. The questions that share its themes follow it."""
        studies = list(self.studies)
        for at, frame in enumerate(self.frames):
            if frame == self.frames[place]:
                studies[at] = study if at == place else studies[at].with_themes_of(study)
        return replace(self, studies=studies)


def place_of(question: str | None, questions: Sequence[str]) -> int:
    places = {str(number + 1): number for number in range(len(questions))}
    places |= {name_key(name): number for number, name in enumerate(questions)}
    if name_key(question) not in places:
        given = "Say which question is meant" if question is None else f"There is no question {question[:80]!r}"
        raise TextshoalError(f"{given}; give `question` one of: {quoted(questions)}.")
    return places[name_key(question)]


def frames_of(questions: Sequence[str], same_themes: Sequence[Sequence[str]]) -> list[int]:
    """Return, for each question, the place of the first one that it shares its themes with."""
    frames = list(range(len(questions)))
    for names in same_themes:
        joined = {frames[place_of(name, questions)] for name in names}
        frames = [min(joined) if frame in joined else frame for frame in frames]
    return frames


@contextmanager
def speaking_of(questions: Sequence[str]) -> Iterator[None]:
    """Start every message and error with the questions that it is about."""
    if not questions:
        yield
        return
    start = " and ".join(name[:60] for name in questions)
    start = f"{start}: " if start[-1:].isalnum() else f"“{start}”: "
    try:
        with holding_messages() as messages:
            yield
    except RepliesNeededError:
        raise
    except TextshoalError as error:
        raise TextshoalError(start + str(error)) from error
    finally:
        for message, is_warning in messages:
            note(start + message, is_warning)
