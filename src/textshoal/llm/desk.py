"""One mechanism for every request: a reply that was kept is used, and any other is fetched or waited for."""

from collections.abc import MutableMapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Protocol

import chardet

from textshoal.errors import RepliesNeededError, TextshoalError
from textshoal.llm.chat import Ask, NoAnswerError, Server
from textshoal.runtime.progress import log

AT_ONCE = 4  # requests
BYTES_PER_TOKEN = 4
MOST_REPLY_BYTES = 2 << 20
PROMPT, REPLY = ".prompt.txt", ".reply.txt"
PROGRESS_SECONDS = 0.5


@dataclass(frozen=True)
class Request:
    """A request keeps our instructions apart from the data, which holds users' texts."""

    stem: str
    instructions: str
    data: str

    @property
    def prompt(self) -> str:
        """Return all of it, as one text to paste."""
        return f"{self.instructions}\n\n{self.data}\n".encode(errors="replace").decode()

    @property
    def name(self) -> str:
        """Return a name that only this very prompt has, so that no reply is ever used for another."""
        return f"{self.stem}-{blake2b(self.prompt.encode(), digest_size=4).hexdigest()}"

    @property
    def n_tokens(self) -> int:
        return len(self.prompt.encode()) // BYTES_PER_TOKEN


class Archive(Protocol):
    """An archive keeps prompts and replies, by their file names."""

    def read(self, name: str) -> str | None: ...

    def write(self, name: str, text: str) -> None: ...


@dataclass(frozen=True)
class InMemory:
    texts: MutableMapping[str, str] = field(default_factory=dict)

    def read(self, name: str) -> str | None:
        return self.texts.get(name)

    def write(self, name: str, text: str) -> None:
        self.texts[name] = text


@dataclass(frozen=True)
class InFolder:
    folder: Path

    def read(self, name: str) -> str | None:
        path = self.folder / name
        if not path.is_file():
            return None
        if path.stat().st_size > MOST_REPLY_BYTES:
            raise TextshoalError(f"{path} is over {MOST_REPLY_BYTES >> 20} MB, too long for a reply; check what it is.")
        content = path.read_bytes()
        return content.decode(chardet.detect(content)["encoding"] or "utf-8", "replace")

    def write(self, name: str, text: str) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            unfinished = self.folder / f".{name}"
            unfinished.write_text(text, encoding="utf-8", errors="replace")
            unfinished.replace(self.folder / name)
        except OSError as error:
            raise TextshoalError(
                f"{self.folder} cannot be written ({error.strerror}); choose another `llm_folder`."
            ) from error


@dataclass
class Desk:
    """A desk gets replies from its archive and its server. With no server, a person must bring those that it lacks."""

    archive: Archive
    server: Server | None = None
    failure: NoAnswerError | None = None  # the latest

    @property
    def is_stopped(self) -> bool:
        """Say whether the server has failed in a way that any other request would too."""
        return self.failure is not None and self.failure.is_lasting

    @property
    def remedy(self) -> str:
        """Say what to do when no reply was of use. One that was kept would only be used again."""
        if self.failure:
            return "try again"
        if isinstance(self.archive, InFolder):
            return f"delete its replies from {self.archive.folder}, and try a stronger one"
        return "start again with a stronger one, and another sentence on what the texts are"

    def pass_over(self, request: Request) -> None:
        """Note that a request which got no reply needs none, so that a later run does not pay for it."""
        self.archive.write(request.name + REPLY, "The server gave no reply, and a later request took its place.")

    def replies(self, requests: Sequence[Request]) -> list[str | None]:
        """Return each request's reply, or None where the server gave none."""
        found = {request.name: self.archive.read(request.name + REPLY) or "" for request in requests}
        lacking = [request for request in requests if not found[request.name].strip()]
        for request in lacking:
            self.archive.write(request.name + PROMPT, request.prompt)
        if lacking and self.server is None:
            raise self._waiting_for([request.name for request in lacking])
        replies: dict[str, str | None] = dict(found)
        replies |= dict.fromkeys(request.name for request in lacking)
        if lacking and self.server and not self.is_stopped:
            with self.server.connect() as ask:
                # The first goes alone, so that a wrong key or address costs one request.
                replies |= self._fetch(ask, lacking[:1])
                replies |= self._fetch(ask, [] if self.is_stopped else lacking[1:])
        return [replies[request.name] for request in requests]

    def _fetch(self, ask: Ask, requests: Sequence[Request]) -> dict[str, str]:
        """Send a few requests at a time. The threads are daemons, so that cancelling waits for none of them."""
        waiting, ended = list(reversed(requests)), Event()
        results: SimpleQueue[tuple[Request, str | Exception] | None] = SimpleQueue()

        def work() -> None:
            with suppress(IndexError):
                while not ended.is_set():
                    request = waiting.pop()
                    try:
                        results.put((request, ask(request.instructions, request.data)))
                    except Exception as error:  # it is raised again in the caller's thread
                        results.put((request, error))
                        if not isinstance(error, NoAnswerError) or error.is_lasting:
                            ended.set()
            results.put(None)

        n_working, replies = min(AT_ONCE, len(requests)), dict[str, str]()
        for _ in range(n_working):
            Thread(target=work, daemon=True).start()
        try:
            while n_working:
                log.debug("Waiting for the language model: %d of %d replies have come", len(replies), len(requests))
                with suppress(Empty):
                    result = results.get(timeout=PROGRESS_SECONDS)
                    if result is None:
                        n_working -= 1
                    else:
                        replies |= self._taken(*result)
        finally:
            ended.set()
        return replies

    def _taken(self, request: Request, result: str | Exception) -> dict[str, str]:
        if isinstance(result, NoAnswerError):
            if not self.is_stopped:
                self.failure = result
            return {}
        if isinstance(result, Exception):
            raise result
        self.archive.write(request.name + REPLY, result)
        return {request.name: result}

    def _waiting_for(self, names: list[str]) -> RepliesNeededError:
        folder = self.archive.folder if isinstance(self.archive, InFolder) else Path()
        prompts = [folder / (name + PROMPT) for name in names]
        shown = ", ".join(path.name for path in prompts[:10]) + (" and more" if len(prompts) > 10 else "")
        return RepliesNeededError(
            f"Prompts in {folder} that wait for a reply: {shown}. Paste each into a chat with a language model, save "
            f"its whole reply in a new file, NAME{REPLY} for NAME{PROMPT}, and then run this again.",
            prompts,
        )
