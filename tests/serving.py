"""The app as a real server, and what a user does to it in a browser."""

import http.client
import json
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from synthetic import planted

HOSTILE = "<img src=x onerror=alert(1)>"
TEXTS, SUBJECTS = planted(60, seed=1)  # no two are the same
ROWS = [
    [
        text,
        f"{HOSTILE} lost card" if at else "",
        f"2025-03-{1 + at % 28:02}",
        "north" if at % 3 else "south",
        2 if subject == "parcel" else 7 + at % 4,
    ]
    for at, (text, subject) in enumerate(zip(TEXTS, SUBJECTS, strict=True))
]
SETUP = {"text": ["comment"], "n_clusters": 5, "date": "day", "by": ["region"], "score": "rating"}
expect.set_options(timeout=30_000)


class Server:
    def __init__(self, folder, environment=None):
        arguments = [sys.executable, "-m", "textshoal", "app", folder, "--no-browser"]
        self.folder = folder
        self.process = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, env=environment)
        self.link = self.process.stdout.readline().strip()
        self.port, self.root = urlsplit(self.link).port, urlsplit(self.link).path

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def send(self, method, path, body=None, **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
            response = connection.getresponse()
            return response.status, response.read(), response.headers

    def api(self, method, path, body=None, status=200):
        got, content, headers = self.send(method, f"{self.root}api/projects{path}", body)
        assert got == status, content
        return json.loads(content) if "json" in headers["Content-Type"] else content

    def settled(self, project):
        while ((state := self.api("GET", project))["job"] or {}).get("is_running"):
            time.sleep(0.02)
        error = (state["job"] or {}).get("error")
        assert not error, error
        return state

    def do(self, project, action, **details):
        self.api(
            "POST", f"{project}/actions?revision={self.api('GET', project)['revision']}", {"action": action, **details}
        )
        return self.settled(project)

    def create(self, path, **setup):
        project = "/" + self.api("POST", f"?name={path.name}", path.read_bytes())["id"]
        self.do(project, "configure", setup=SETUP | setup)
        return project

    def fitted(self, path, **setup):
        self.do(project := self.create(path, **setup), "run")
        return project


def sizes(state):
    return {theme["name"]: theme["size"] for theme in state["fit"]["themes"]}


def theme_with(word, state):
    return next(theme for theme in state["fit"]["themes"] if word in theme["keywords"])


@contextmanager
def watched_page(browser, server):
    """It fails the test on any script error, dialog, or request to another place."""
    context, problems = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("dialog", lambda dialog: problems.append(dialog.dismiss()))
    context.on(
        "request",
        lambda request: server.link in request.url or request.url.startswith("blob:") or problems.append(request.url),
    )
    page = context.new_page()
    page.set_default_timeout(30_000)
    page.goto(server.link)
    yield page
    context.close()
    assert problems == []


def opened(page, server, project):
    page.goto(f"{server.link}#{project[1:]}")
    expect(page.locator(".texts li")).to_have_count(40)
    return project


def press(page, name):
    (page.locator("dialog") if page.locator("dialog").count() else page).get_by_role(
        "button", name=name, exact=True
    ).first.click()


def give(page, name, file):
    with page.expect_file_chooser() as chooser:
        press(page, name)
    chooser.value.set_files(file)


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value.path()


def on_screen(page):
    names, counts = (page.locator(f".list li .{part}").all_inner_texts() for part in ("name", "count"))
    return dict(zip(names, map(int, counts), strict=True))


def expect_texts(page, count):
    expect(page.locator(".tools label")).to_have_text(re.compile(f"^{count} texts?$"))


def check_accessibility(page):
    """Fail on whatever axe-core finds serious or critical."""
    script = Path(__file__).parents[1] / "node_modules" / "axe-core" / "axe.min.js"
    if not script.exists():
        pytest.skip("needs axe-core; run npm install")
    if not page.evaluate("'axe' in window"):
        page.evaluate(script.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
    serious = [one for one in found if one["impact"] in ("serious", "critical")]
    assert [(one["id"], [node["html"][:120] for node in one["nodes"][:3]]) for one in serious] == []
