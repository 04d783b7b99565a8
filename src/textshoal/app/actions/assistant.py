"""A language model's help in the app: prompts to copy and replies to paste, or a server that the user names."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from msgspec import Meta

from textshoal.app import answers
from textshoal.app.actions.base import Action
from textshoal.app.step import Step
from textshoal.app.uploads import Files
from textshoal.errors import RepliesNeededError, TextshoalError
from textshoal.llm.chat import Server
from textshoal.llm.desk import BYTES_PER_TOKEN, PROMPT, REPLY, Desk
from textshoal.runtime.progress import warn
from textshoal.study.cautions import warn_of_a_poor_model
from textshoal.study.llm_coding import coded_by_a_model, cost_of
from textshoal.study.llm_drafting import with_drafted_themes
from textshoal.study.project_file import key_of
from textshoal.study.project_state import Errand


@dataclass
class _InProject:
    """An archive of prompts and replies among a project's files."""

    keys: dict[str, str]
    files: Files
    new_blobs: dict[str, bytes] = field(default_factory=dict)

    def read(self, name: str) -> str | None:
        key = self.keys.get(name)
        return key and (self.new_blobs.get(key) or self.files(key)).decode()

    def write(self, name: str, text: str) -> None:
        content = text.encode(errors="replace")
        self.keys[name] = key_of(content)
        self.new_blobs[key_of(content)] = content


class Ask(Action, frozen=True):
    """Prepare the first prompts of an errand. Nothing is sent."""

    is_slow = True
    task: Literal["draft", "code"]
    n_texts: Annotated[int, Meta(ge=1)] | None = None
    about: Annotated[str, Meta(max_length=1500)] = ""

    def label(self) -> str:
        return "Prepare a prompt"

    def apply(self, step: Step, files: Files) -> Step:
        return _carried_on(step, Errand(self.task, self.n_texts, self.about), _archive(step, files), None)


class Answer(Action, frozen=True):
    """Take the pasted reply to the first prompt that waits."""

    is_slow = True
    prompt: str
    reply: Annotated[str, Meta(pattern=r"\S")]

    def label(self) -> str:
        return "Take the language model's reply"

    def apply(self, step: Step, files: Files) -> Step:
        errand, archive = _errand(step), _archive(step, files)
        if self.prompt not in errand.waiting:
            raise TextshoalError("That prompt no longer waits for a reply; copy the one that is shown now.")
        archive.write(self.prompt + REPLY, self.reply)
        return _carried_on(step, errand, archive, None)


class Send(Action, frozen=True):
    """Send the errand's prompts to a server. Its address is not kept."""

    is_slow = True
    url: str
    model: str

    def label(self) -> str:
        return "Ask the language model"

    def apply(self, step: Step, files: Files) -> Step:
        return _carried_on(step, _errand(step), _archive(step, files), Server.of(self.url.strip(), self.model.strip()))


class Dismiss(Action, frozen=True):
    def label(self) -> str:
        return "Stop asking the language model"

    def apply(self, step: Step, files: Files) -> Step:
        return step.then(errand=None)


def errand_view(step: Step, files: Files) -> answers.Errand | None:
    """Describe the errand that waits: its next prompt, and about what all of it would send."""
    errand = step.work.errand
    if errand is None:
        return None
    prompt = files(step.work.exchanges[errand.waiting[0] + PROMPT])
    n_requests, n_tokens = 1, len(prompt) // BYTES_PER_TOKEN
    if errand.task == "code":
        cost = cost_of(step.study, errand.n_texts)
        n_requests, n_tokens = cost.n_requests, cost.n_tokens
    return answers.Errand(errand.task, errand.waiting[0], prompt.decode(), errand.n_answered, n_requests, n_tokens)


def _errand(step: Step) -> Errand:
    if step.work.errand is None:
        raise TextshoalError("No prompt waits for a reply; prepare one first.")
    return replace(step.work.errand, n_answered=step.work.errand.n_answered + 1)


def _archive(step: Step, files: Files) -> _InProject:
    return _InProject(dict(step.work.exchanges), files)


def _carried_on(step: Step, errand: Errand, archive: _InProject, server: Server | None) -> Step:
    """Do the errand from its start, with the replies so far. The study changes only once all have come."""
    study, desk = step.study_to_teach, Desk(archive, server)
    waiting: Errand | None = None
    try:
        if errand.task == "draft":
            study = with_drafted_themes(study, desk, errand.about, review=True)
        else:
            study = coded_by_a_model(study, desk, errand.n_texts, errand.about, tones=step.setup.sentiment)
            warn_of_a_poor_model(study)
    except RepliesNeededError as needed:
        waiting = replace(errand, waiting=[path.name.removesuffix(PROMPT) for path in needed.prompts])
    except TextshoalError as error:
        if server is None:
            raise
        warn(str(error))
        waiting = step.work.errand
    return step.then(study, archive.new_blobs, errand=waiting, exchanges=archive.keys)
