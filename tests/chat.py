"""Stand-ins for a language model: one that answers prompts by the planted subjects, and a server for any such."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from synthetic import SUBJECTS

NAMES = {"card": "Lost cards", "parcel": "Delivery", "login": "Signing in", "invoice": "Billing", "app": "App faults"}
GROUPS = {"card": "Money", "parcel": "Orders", "login": "Online", "invoice": "Money", "app": "Online"}


def texts_in(prompt):
    return {key: json.loads(text) for key, text in re.findall(r'^([a-z]{4}\d+): (".*")$', prompt, re.MULTILINE)}


def reply_to(prompt):
    """Answer as a good reader would."""
    if "Markdown table" in prompt:
        rows = [f"| {NAMES[key]} | {GROUPS[key]} | About {', '.join(words)}. |" for key, words in SUBJECTS.items()]
        return "\n".join(["Here it is:", "", "| name | group | description |", "|---|---|---|", *rows])
    tone = " (-)" if "(-)" in prompt else ""
    lines = []
    for key, text in texts_in(prompt).items():
        names = [NAMES[name] + tone for name, words in SUBJECTS.items() if set(words) & set(re.findall(r"\w+", text))]
        lines.append(f"{key}: {'; '.join(names) or '(none)'}")
    return "\n".join([*lines, "END"])


def answer_folder(folder, reader=reply_to):
    """Answer the prompts that wait in a folder, and return how many there were."""
    n_answered = 0
    for path in sorted(Path(folder).glob("*.prompt.txt")):
        reply = path.with_name(path.name.replace(".prompt.", ".reply."))
        if not reply.exists():
            reply.write_text(reader(path.read_text(encoding="utf-8")), encoding="utf-8")
            n_answered += 1
    return n_answered


def saying(content):
    return 200, json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]})


@contextmanager
def serving(answer):
    """Start a server whose `answer` turns a request's messages into a status and a body, or into None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            server.requests.append((self.headers["Authorization"], body))
            server.addresses.append((self.path, self.headers["api-key"]))
            if response := server.answer([message["content"] for message in json.loads(body)["messages"]]):
                self.send_response(response[0])
                self.send_header("Content-Type", "application/json")
                self.send_header("Location", f"{server.url}/elsewhere")
                self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(response[1].encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.addresses, server.answer = [], [], answer
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.flags = "--llm-url", server.url, "--llm-model", "tiny"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
