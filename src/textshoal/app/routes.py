"""The page's requests. Each reads its arguments, calls a project on a thread, and gives JSON."""

import json
import logging
import mimetypes
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from textshoal.app import browsing, exports, uploads, views
from textshoal.app.actions import Append, Import, PageAction
from textshoal.app.assistant import Answer, Ask, Dismiss, Send, errand_view
from textshoal.app.folder import Folder, UnknownProjectError
from textshoal.app.project import Project
from textshoal.app.step import Step
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import log
from textshoal.study.project_file import ConflictError, StorageError
from textshoal.study.project_state import Reading

MOST_UPLOAD_BYTES, MOST_JSON_BYTES = 200 << 20, 2 << 20
LONGEST_NAME, MOST_ROWS = 200, 1000
DEMO = "synthetic_support.csv"


class TooLargeError(TextshoalError):
    pass


_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
_STATUSES = {UnknownProjectError: 404, ConflictError: 409, TooLargeError: 413, StorageError: 507}


@dataclass(frozen=True)
class Call:
    folder: Folder
    request: Request
    body: bytes

    @property
    def project(self) -> Project:
        return self.folder.get(self.request.path_params["id"])

    @property
    def step(self) -> Step:
        _, step = self.project.latest()
        return step

    @property
    def upload(self) -> tuple[str, bytes]:
        name = self.request.query_params.get("name", "").replace("\\", "/").rpartition("/")[2]
        return "".join(filter(str.isprintable, name))[-LONGEST_NAME:] or "upload", self.body

    def number(self, name: str, otherwise: int = -1) -> int:
        return int(msgspec.convert(self.request.query_params.get(name, otherwise), int, strict=False))

    def flag(self, name: str) -> bool:
        return bool(msgspec.convert(self.request.query_params.get(name, False), bool, strict=False))

    def json(self, kind: Any) -> Any:
        return msgspec.json.decode(self.body or b"{}", type=kind)

    def do(self, action: Any) -> Any:
        self.project.do(self.number("revision"), action)
        return views.overview(self.project)


def build(folder: Folder, token: str) -> Starlette:
    def route(method: str, path: str, answer: Callable[[Call], Any], most_bytes: int = MOST_JSON_BYTES) -> Route:
        return Route(f"/api/projects{path}", _endpoint(folder, answer, most_bytes), methods=[method])

    for suffix, kind in _TYPES.items():  # Windows takes them from its registry, where they may be wrong
        mimetypes.add_type(kind, suffix)
    log.setLevel(logging.DEBUG)  # a job's progress is its debug messages
    demo = files("textshoal.study") / DEMO
    routes = [
        route(
            "GET",
            "",
            lambda call: {"folder": str(folder.path), "projects": folder.listing(), "most_bytes": MOST_UPLOAD_BYTES},
        ),
        route("POST", "", lambda call: {"id": folder.create([call.upload])}, MOST_UPLOAD_BYTES),
        route("POST", "/demo", lambda call: {"id": folder.create([(DEMO, demo.read_bytes())])}),
        route("GET", "/{id}", lambda call: views.overview(call.project)),
        route("DELETE", "/{id}", lambda call: folder.delete(call.request.path_params["id"])),
        route("POST", "/{id}/copy", lambda call: {"id": folder.copy(call.request.path_params["id"])}),
        route("POST", "/{id}/preview", _preview),
        route("POST", "/{id}/texts", _texts),
        route("GET", "/{id}/findings", lambda call: views.findings(call.step)),
        route("GET", "/{id}/errand", lambda call: errand_view(call.step, call.project.store.blob)),
        route("POST", "/{id}/actions", lambda call: call.do(call.json(PageAction | Ask | Answer | Send | Dismiss))),
        route("POST", "/{id}/files", lambda call: call.do(Append(*call.upload)), MOST_UPLOAD_BYTES),
        route(
            "POST",
            "/{id}/codeframe",
            lambda call: call.do(Import(*call.upload, only=call.flag("only"))),
            MOST_UPLOAD_BYTES,
        ),
        route("POST", "/{id}/undo", lambda call: _move(call, -1)),
        route("POST", "/{id}/redo", lambda call: _move(call, 1)),
        route("POST", "/{id}/cancel", _cancel),
        *(route("GET", f"/{{id}}/{name}", _download) for name in exports.DOWNLOADS),
        Mount("/", StaticFiles(packages=[("textshoal.app", "static")], html=True)),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


def _endpoint(
    folder: Folder, answer: Callable[[Call], Any], most_bytes: int
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            result, status = (
                await run_in_threadpool(answer, Call(folder, request, await _body(request, most_bytes))),
                200,
            )
        except (TextshoalError, msgspec.MsgspecError) as error:
            result, status = {"error": str(error)}, _STATUSES.get(type(error), 400)  # type: ignore[arg-type]
        except OSError as error:
            result, status = {"error": f"The disk refused ({error.strerror}); the project is as it was."}, 507
        return result if isinstance(result, Response) else Response(_as_json(result), status, None, "application/json")

    return endpoint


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


def _preview(call: Call) -> Any:
    return uploads.preview(call.project.store.blob, call.step.state, call.json(Reading))


def _texts(call: Call) -> Any:
    n_rows = min(max(call.number("rows", browsing.PAGE_ROWS), 0), MOST_ROWS)
    return browsing.page(call.step, call.json(browsing.Filter), max(call.number("start"), 0), n_rows)


def _move(call: Call, by: int) -> Any:
    call.project.move(call.number("revision"), by)
    return views.overview(call.project)


def _cancel(call: Call) -> Any:
    call.project.cancel()
    return views.overview(call.project)


def _download(call: Call) -> Response:
    name = call.request.url.path.rpartition("/")[2]
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    content = exports.export(call.step, call.project.store.blob, name)
    return Response(content, 200, headers, "application/octet-stream")
