"""What a run asks of a language model, and how it reaches one."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

from textshoal.errors import TextshoalError
from textshoal.llm.chat import Server
from textshoal.llm.desk import Desk, InFolder, InMemory

# These parameters are about one run, so a model never keeps them: texts are sent only by a run that is told to.
DEFAULTS: dict[str, Any] = {
    "llm_url": None,
    "llm_model": None,
    "llm_draft": False,
    "llm_code": None,
    "llm_folder": None,
    "about": None,
}


@dataclass(frozen=True)
class LlmOptions:
    server: Server | None
    folder: Path | None
    drafts: bool
    codes: bool
    n_texts: int | None  # to code; None for all
    about: str

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> "LlmOptions":
        server = Server.of(parameters["llm_url"], parameters["llm_model"])
        folder, count = parameters["llm_folder"], parameters["llm_code"]
        is_a_count = isinstance(count, Integral) and not isinstance(count, bool) and int(count) > 0
        if not (count is None or count == "all" or is_a_count):
            raise TextshoalError(f'`llm_code` must be a number of texts from 1, or "all", not {count!r}.')
        if count and not parameters["keep_texts"]:
            raise TextshoalError("`llm_code` sends the texts, and `keep_texts` forbids that; leave one out.")
        if (count or parameters["llm_draft"]) and not (server or folder):
            raise TextshoalError("Give `llm_url` for a server, or `llm_folder` for prompts to paste into a chat.")
        return cls(
            server=server,
            folder=Path(folder) if folder else None,
            drafts=bool(parameters["llm_draft"]),
            codes=count is not None,
            n_texts=int(count) if is_a_count else None,
            about=str(parameters["about"] or ""),
        )

    @property
    def desk(self) -> Desk:
        return Desk(InFolder(self.folder) if self.folder else InMemory(), self.server)
