"""The page's requests, and what answers each."""

import logging
import mimetypes
from collections.abc import Callable
from dataclasses import replace
from importlib.resources import files
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from textshoal.app import answers, browsing, exports, findings_views, views
from textshoal.app.actions import Append, Import, PageAction
from textshoal.app.actions.assistant import errand_view
from textshoal.app.actions.base import Action
from textshoal.app.additions import Choices, preview_addition
from textshoal.app.calls import Call, endpoint, printable
from textshoal.app.folder import Folder
from textshoal.app.previews import glance_at, preview_of
from textshoal.app.wording import in_the_apps_terms
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import log
from textshoal.study.project_state import Reading
from textshoal.tables.sources import DECK_FILE

MOST_UPLOAD_BYTES, MOST_JSON_BYTES = 200 << 20, 2 << 20
MOST_ROWS = 1000
DEMO = "synthetic_support.csv"
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}


def build(folder: Folder, token: str) -> Starlette:
    def route(method: str, path: str, answer: Callable[[Call], Any], most_bytes: int = MOST_JSON_BYTES) -> Route:
        return Route(f"/api/projects{path}", endpoint(folder, answer, most_bytes), methods=[method])

    def upload(path: str, answer: Callable[[Call], Any]) -> Route:
        return route("POST", path, answer, MOST_UPLOAD_BYTES)

    for suffix, kind in _TYPES.items():  # Windows takes them from its registry, where they may be wrong
        mimetypes.add_type(kind, suffix)
    log.setLevel(logging.DEBUG)  # a job's progress is its debug messages
    demo = files("textshoal.study") / DEMO
    routes = [
        route("GET", "", _listing),
        upload("", lambda call: answers.Created(folder.create([call.upload]))),
        route("POST", "/demo", lambda call: answers.Created(folder.create([(DEMO, demo.read_bytes())]))),
        route("GET", "/{id}", _overview),
        route("DELETE", "/{id}", lambda call: folder.delete(call.id)),
        route("POST", "/{id}/restore", lambda call: answers.Created(folder.restore(call.id))),
        route("POST", "/{id}/erase", lambda call: folder.erase(call.id)),
        route("POST", "/{id}/name", _rename),
        route("POST", "/{id}/copy", lambda call: answers.Created(folder.copy(call.id))),
        route("POST", "/{id}/preview", _preview),
        route("POST", "/{id}/texts", _texts),
        route("GET", "/{id}/mergers", lambda call: views.mergers(call.step, call.number("n_clusters"))),
        route("GET", "/{id}/findings", lambda call: findings_views.findings(call.step)),
        route("GET", "/{id}/banner", lambda call: findings_views.banner(call.step)),
        route("GET", "/{id}/errand", lambda call: errand_view(call.step, call.project.store.blob)),
        route("POST", "/{id}/actions", lambda call: _do(call, call.json(PageAction))),
        upload("/{id}/files", lambda call: _do(call, _append(call))),
        upload("/{id}/files/preview", _preview_addition),
        upload("/{id}/codeframe", lambda call: _do(call, Import(*call.upload, only=call.flag("only")))),
        route("POST", "/{id}/undo", lambda call: _move(call, -1)),
        route("POST", "/{id}/redo", lambda call: _move(call, 1)),
        route("POST", "/{id}/cancel", _cancel),
        *(route("GET", f"/{{id}}/{name}", _download) for name in exports.DOWNLOADS),
        upload(f"/{{id}}/{DECK_FILE}", _download),  # with a template
        Mount("/", StaticFiles(packages=[("textshoal.app", "static")], html=True)),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


def _listing(call: Call) -> answers.Listing:
    folder = call.folder
    return answers.Listing(str(folder.path), folder.listing(), folder.listing(deleted=True), MOST_UPLOAD_BYTES)


def _overview(call: Call) -> answers.Project:
    return views.overview(call.project, call.question)


def _do(call: Call, action: Action) -> answers.Project:
    call.project.do(call.number("revision"), action, call.question)
    return _overview(call)


def _rename(call: Call) -> answers.Project:
    call.project.store.change_about(name=printable(call.text("name")) or None)
    return _overview(call)


def _preview(call: Call) -> answers.Preview:
    """Show the first file. A project that has nothing but a file that cannot be read is no longer listed."""
    store, reading = call.project.store, call.json(Reading)
    head, step = call.project.latest()
    try:
        preview = preview_of(glance_at(store.blob, step.state.files[0], reading))
    except TextshoalError:
        is_untouched = not (head.undo or head.redo or step.state.setup or call.project.is_busy)
        if is_untouched and reading == Reading():
            store.change_about(is_unreadable=True)
        raise
    if store.about().is_unreadable:
        store.change_about(is_unreadable=False)
    return _in_the_apps_terms(preview)


def _append(call: Call) -> Append:
    return Append(*call.upload, choices=msgspec.json.decode(call.text("choices") or "{}", type=Choices))


def _preview_addition(call: Call) -> answers.AdditionPreview:
    action = _append(call)
    found = preview_addition(call.step, action.with_this_file(call.project.store.blob), action.upload, action.choices)
    problem = in_the_apps_terms(found.problem) if found.problem else None
    return replace(found, preview=_in_the_apps_terms(found.preview), problem=problem)


def _in_the_apps_terms(preview: answers.Preview) -> answers.Preview:
    return replace(preview, messages=[in_the_apps_terms(message) for message in preview.messages])


def _texts(call: Call) -> answers.Page:
    n_rows = min(max(call.number("rows", browsing.PAGE_ROWS), 0), MOST_ROWS)
    return browsing.page(call.step, call.json(browsing.Filter), max(call.number("start"), 0), n_rows)


def _move(call: Call, by: int) -> answers.Project:
    call.project.move(call.number("revision"), by)
    return _overview(call)


def _cancel(call: Call) -> answers.Project:
    call.project.cancel()
    return _overview(call)


def _download(call: Call) -> Response:
    name = call.request.url.path.rpartition("/")[2]
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    store = call.project.store
    content = exports.export(call.step, store.blob, name, call.body, store.about().name)
    return Response(content, 200, headers, "application/octet-stream")
