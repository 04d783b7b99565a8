"""Starting the app. The link is printed before anything slow is imported; a browser's first request waits for it."""

import os
import secrets
import socket
import threading
import webbrowser
from pathlib import Path

from textshoal.errors import TextshoalError

HOST = "127.0.0.1"


def serve(folder: Path, port: int, open_browser: bool) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise TextshoalError(f"The folder {folder} cannot be made ({error.strerror}); choose another.") from error
    if not os.access(folder, os.W_OK):
        raise TextshoalError(f"The folder {folder} cannot be written; choose another.")
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise TextshoalError(f"Port {port} is in use or not allowed; give --port another, or leave it out.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    print(link := f"http://{HOST}:{port}/{token}/", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    import uvicorn

    from textshoal.app.folder import Folder
    from textshoal.app.guard import Guard
    from textshoal.app.routes import build
    from textshoal.runtime.scratch import remove_abandoned_folders

    remove_abandoned_folders()
    projects = Folder(folder.resolve())
    projects.remove_failed_uploads()
    app = Guard(build(projects, token), token, port)
    # An access log would hold the token.
    quiet = {"access_log": False, "log_level": "warning", "server_header": False, "proxy_headers": False}
    uvicorn.Server(uvicorn.Config(app, lifespan="off", ws="none", timeout_graceful_shutdown=2, **quiet)).run([listener])  # type: ignore[arg-type]
