"""One request from the page: reading its arguments, working on a thread, and giving JSON or a refusal."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from textshoal.app.answers import Refusal
from textshoal.app.folder import Folder, UnknownProjectError
from textshoal.app.previews import UnreadableError
from textshoal.app.project import Project
from textshoal.app.step import Step
from textshoal.app.wording import in_the_apps_terms
from textshoal.errors import TextshoalError
from textshoal.study.project_file import ConflictError, StaleError, StorageError

LONGEST_NAME = 200


class TooLargeError(TextshoalError):
    pass


_STATUSES = {UnknownProjectError: 404, ConflictError: 409, TooLargeError: 413, StorageError: 507}


@dataclass(frozen=True)
class Call:
    folder: Folder
    request: Request
    body: bytes

    @property
    def id(self) -> str:
        return str(self.request.path_params["id"])

    @property
    def project(self) -> Project:
        return self.folder.get(self.id)

    @property
    def question(self) -> int:
        return self.number("question", 1)

    @property
    def step(self) -> Step:
        _, step = self.project.latest()
        return step.of_question(self.question)

    @property
    def upload(self) -> tuple[str, bytes]:
        return printable(self.text("name").replace("\\", "/").rpartition("/")[2]) or "upload", self.body

    def text(self, name: str) -> str:
        return self.request.query_params.get(name, "")

    def number(self, name: str, otherwise: int = -1) -> int:
        return int(msgspec.convert(self.request.query_params.get(name, otherwise), int, strict=False))

    def flag(self, name: str) -> bool:
        return bool(msgspec.convert(self.request.query_params.get(name, False), bool, strict=False))

    def json(self, kind: Any) -> Any:
        return msgspec.json.decode(self.body or b"{}", type=kind)


def printable(name: str) -> str:
    return "".join(filter(str.isprintable, name)).strip()[-LONGEST_NAME:]


def endpoint(
    folder: Folder, answer: Callable[[Call], Any], most_bytes: int
) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        status = 200
        try:
            result = await run_in_threadpool(answer, Call(folder, request, await _body(request, most_bytes)))
        except (TextshoalError, msgspec.MsgspecError) as error:
            sheets = error.sheets if isinstance(error, UnreadableError) else None
            result = Refusal(in_the_apps_terms(str(error)), isinstance(error, StaleError), sheets)
            status = next((own for kind, own in _STATUSES.items() if isinstance(error, kind)), 400)
        except OSError as error:
            result, status = Refusal(f"The disk refused ({error.strerror}); the project is as it was."), 507
        return result if isinstance(result, Response) else Response(_as_json(result), status, None, "application/json")

    return respond


def _as_json(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:  # JSON input can hold half of a surrogate pair
        return json.dumps(value, default=msgspec.to_builtins).encode()


async def _body(request: Request, most_bytes: int) -> bytes:
    body, stream = bytearray(), request.stream()
    declared = int(request.headers.get("content-length", 0))
    while max(declared, len(body)) <= most_bytes:
        if (piece := await anext(stream, None)) is None:
            return bytes(body)
        body += piece
    raise TooLargeError(f"That is over {most_bytes >> 20} MB, the most that the app takes; use the textshoal command.")
