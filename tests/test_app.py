"""The app, as a real server: its eight jobs in a browser, and its safety from outside."""

import http.client
import io
import json
import re
import runpy
import shutil
import socket
import sqlite3
import sys
import threading
import time
import zipfile
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

import openpyxl
import psutil
import pytest
from chat import NAMES as MODEL_NAMES
from chat import reply_to
from playwright.sync_api import expect
from serving import (
    HOSTILE,
    ROWS,
    SETUP,
    SUBJECTS,
    TEXTS,
    Server,
    downloaded,
    expect_texts,
    give,
    on_screen,
    press,
    sizes,
    theme_with,
)
from synthetic import GARDEN, about, planted, read_csv, write_csv

DATA = Path(__file__).parent / "data"


def test_a_project_starts_from_a_file_after_a_wrong_one_and_again_for_another_question(page, survey_csv):
    give(page, "Choose a file", {"name": f"{HOSTILE}.xlsx", "mimeType": "text/plain", "buffer": b"PK\x03\x04 no"})
    expect(page.locator(".problem")).to_contain_text(f"{HOSTILE}.xlsx is not a readable workbook")
    give(page, "Choose another file", survey_csv)
    expect(page.locator(".preview tbody tr").first).to_contain_text(TEXTS[0])
    expect(page.locator("[name=text]:checked")).to_have_value("comment")
    assert [page.locator(f"[name={name}]").input_value() for name in ("date", "score")] == ["day", "rating"]
    press(page, "Find the themes")
    expect(page.locator(".list li")).to_have_count(5)
    page.click("#tab-share")
    press(page, "Start")
    page.uncheck("[name=text][value=comment]")
    page.check("[name=text][value=other]")
    press(page, "Find the themes")
    expect(page.locator(".texts")).to_contain_text(HOSTILE)
    assert page.locator("main img").count() == 0
    page.click(".brand")
    expect(page.locator("#projects")).to_contain_text("comment · 5 themes")
    expect(page.locator("#projects")).not_to_contain_text("xlsx")


def test_the_demo_works_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    press(page, "Try the demo")
    press(page, "Find the themes")
    for tab, words in {
        "findings": "What changed",
        "banner": "base",
        "sample": "Draw",
        "share": "Workbook",
        "review": "themes",
    }.items():
        page.click(f"#tab-{tab}")
        expect(page.locator("main")).to_contain_text(words)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_run_can_be_cancelled_and_outlasts_the_page(page, server, large_csv):
    project = server.create(large_csv, date=None, by=[], score=None)
    page.goto(f"{server.link}#{project[1:]}")
    press(page, "Find the themes")
    expect(page.locator("#progress")).not_to_be_empty()
    press(page, "Cancel")
    expect(page.locator("#said")).to_contain_text("Cancelled")
    assert server.api("GET", project)["fit"] is None
    press(page, "Find the themes")
    expect(page.locator("#job")).to_contain_text("Find the themes")
    page.goto("about:blank")
    page.goto(f"{server.link}#{project[1:]}")
    expect(page.locator("#theme-all")).to_contain_text("40,000")


def test_review_marks_words_and_filters(page, server, project):
    page.click(f"#theme-{theme_with('parcel', server.api('GET', project))['cluster']}")
    expect_texts(page, 60)
    first = page.locator(".texts li p").first
    assert first.locator("mark").all_inner_texts() == [
        word for word in first.inner_text().split() if word not in ("my", "and", "the")
    ]
    page.click("#theme-all")
    page.fill("#search", "COURIER")
    expect_texts(page, len(rows := [row for row in ROWS if "courier" in row[0]]))
    assert sum(on_screen(page).values()) == len(rows)
    page.get_by_text("More filters").click()
    page.select_option("[name=segment]", label="region: south")
    page.fill("[name=since]", "2025-03-10")
    expect_texts(page, sum(row[3] == "south" and row[2] >= "2025-03-10" for row in rows))
    page.fill("[name=least]", "3")
    expect(page.locator("main")).to_contain_text("No texts here")
    page.click("#resize")
    page.fill("[name=k]", "8")
    press(page, "Change")
    expect(page.locator(".list li")).to_have_count(8)


def test_the_codeframe_can_be_shaped_exported_and_imported(page, project, tmp_path):
    page.click("#theme-0")
    page.click("#edit")
    for name, value in {"name": HOSTILE, "description": "Ours", "keywords": "courier, vat"}.items():
        page.fill(f"dialog [name={name}]", value)
    press(page, "Save")
    expect(page.locator(".heading h2")).to_have_text(HOSTILE)
    assert on_screen(page)[HOSTILE] > 90
    page.check("#tick-1"), page.check("#tick-2"), press(page, "Merge")
    expect(page.locator(".list li")).to_have_count(4)
    page.click("#theme-1"), press(page, "Split")
    expect(page.locator(".list li")).to_have_count(5)
    page.check("#tick-0"), page.check("#tick-1"), press(page, "Group")
    page.fill("dialog [name=name]", "Money"), press(page, "Group")
    expect(page.locator(".list h3", has_text="Money")).to_have_count(1)
    page.click("#theme-4"), press(page, "Drop")
    expect(page.locator(".heading h2")).to_have_text("All texts")

    page.fill("#search", '"my fraud"')
    expect_texts(page, n_found := sum(text.startswith("my fraud") for text in TEXTS))
    page.check("#select-all"), press(page, "Code, or make a theme")
    page.keyboard.type("Scams"), page.click("#new-theme")
    expect(page.locator(".list")).to_contain_text("Scams")
    assert on_screen(page)["Scams"] == n_found

    rows = read_csv(downloaded(page, "Export"))
    assert [rows[0][name] for name in ("name", "description", "keywords", "group")] == [
        HOSTILE,
        "Ours",
        "courier, vat",
        "Money",
    ]
    rows[0]["name"] = "Renamed outside"
    give(page, "Import", write_csv(tmp_path / "frame.csv", [rows[0].keys(), *(row.values() for row in rows)]))
    press(page, "Import")
    expect(page.locator("#theme-0")).to_contain_text("Renamed outside")

    give(page, "Import", write_csv(tmp_path / "two.csv", [["name"], ["Renamed outside"], ["Late parcel"]]))
    page.get_by_label("End them").check()
    press(page, "Import")
    expect(page.locator(".list li")).to_have_count(2)


def test_a_run_can_code_to_a_codeframe_from_the_start(page, survey_csv, tmp_path):
    give(page, "Choose a file", survey_csv)
    page.fill("[name=n_clusters]", "2")
    give(page, "Choose a codeframe", write_csv(tmp_path / "frame.csv", [["name"], ["Lost card"], ["Late parcel"]]))
    expect(page.locator("main")).to_contain_text("will be coded to frame.csv")
    press(page, "Find the themes")
    expect(page.locator(".list li")).to_have_count(2)
    assert on_screen(page) == {"Lost card": 60, "Late parcel": 60}


def test_texts_that_would_follow_a_new_theme_are_shown_first(page, server, project):
    rows = [row for row, subject in enumerate(SUBJECTS) if subject == "card"][:8]
    theme = server.do(project, "found", rows=rows, name="Cards")["fit"]["themes"][-1]
    page.reload()
    press(page, "Look at them")
    expect_texts(page, theme["n_following"])
    assert on_screen(page)["Cards"] == 8
    page.click("#admit")
    expect(page.locator(".heading")).to_contain_text(f"{8 + theme['n_following']} texts")
    expect(page.locator("#following")).to_have_count(0)


def test_corrections_by_keyboard_stick_and_are_learnt_from(page, server, project):
    before = server.api("GET", project)
    target, source = theme_with("invoice", before), theme_with("parcel", before)
    page.click(f"#theme-{source['cluster']}")
    expect_texts(page, 60)
    page.keyboard.type("j" + "xj" * 8 + "c" + target["name"] + "\n")
    expect_texts(page, 52)
    assert on_screen(page)[target["name"]] == 68
    page.keyboard.type("jn")
    expect_texts(page, 51)
    page.keyboard.press("Control+z")
    expect_texts(page, 52)
    press(page, "Learn from them")
    press(page, "Show them")
    expect(page.locator(".texts li").first).to_contain_text(f"was {source['name']}")
    expect_texts(page, sizes(server.api("GET", project))[target["name"]] - 68)
    page.select_option("[name=show]", "coded")
    expect_texts(page, 8)
    page.select_option("[name=show]", "doubtful")
    expect_texts(page, server.api("POST", f"{project}/texts", {"show": "doubtful"})["total"])


def test_a_coded_sample_gives_intervals(page, project):
    page.click("#tab-sample")
    press(page, "Draw 300 texts")
    expect(page.locator("#learn")).to_be_disabled()
    expect_texts(page, 300)
    page.keyboard.press("j")
    for at in range(1, 51):
        page.keyboard.press("a")
        expect(page.locator(".sticky b")).to_have_text(f"{at} of 300 coded")
    press(page, "Work out the counts")
    expect(page.locator("#trust tbody tr")).to_have_count(5)
    expect(page.locator("#trust h2")).to_be_in_viewport()
    bounds = [re.findall(r"(\d+) to (\d+)", row)[0] for row in page.locator("#trust tbody tr").all_inner_texts()]
    assert all(int(low) <= 60 <= int(high) for low, high in bounds)

    page.click("#tab-review"), page.click("#theme-0"), press(page, "Split")
    expect(page.locator(".heading")).to_contain_text("was not coded for this theme")
    page.click("#tab-sample")
    expect(page.locator("#trust td .tag", has_text="code again")).to_have_count(2)
    page.check("#select-all"), press(page, "Accept")
    expect(page.locator("#trust")).to_contain_text("out of date")
    press(page, "Work out the counts")
    expect(page.locator("#trust tbody tr", has_text="(net)")).to_have_count(1)
    expect(page.locator("#trust tbody tr")).to_have_count(7)
    expect(page.locator("#trust")).not_to_contain_text("code again")


def test_next_months_file_keeps_names_and_corrections_and_shows_what_is_new(page, server, project, tmp_path):
    wrong = theme_with("invoice", server.do(project, "describe", theme=0, name="Ours"))["cluster"]
    server.do(project, "correct", rows=[SUBJECTS.index("card")], themes=[wrong])
    texts = [TEXTS[SUBJECTS.index("card")], *planted(10, seed=5)[0], *about(GARDEN, 30)]
    page.reload()
    give(page, "Add a file", write_csv(tmp_path / "april.csv", [["Answer"], *([text] for text in texts)]))
    expect(page.locator("[data-column=comment]")).to_have_value("Answer")
    press(page, "Add")
    expect(page.locator(".list li", has=page.locator(".tag.new")).locator(".count")).to_have_text("30")
    expect(page.locator("#theme-0")).to_contain_text("Ours")
    assert server.api("POST", f"{project}/texts", {"show": "coded", "file": "april.csv"})["counts"] == {str(wrong): 1}
    give(page, "Add a file", tmp_path / "april.csv")
    expect(page.locator("dialog")).to_contain_text("would count its texts twice")


@pytest.mark.parametrize("multi", [False, True])
def test_the_screen_the_workbook_and_the_command_count_alike(multi, page, server, survey_csv, command):
    project = server.fitted(survey_csv, multi=multi)
    server.do(project, "describe", theme=0, keywords="vat, depot")
    server.do(project, "found", rows={"search": '"my password"'}, name="Mine")
    server.do(project, "merge", themes=[1, 0])
    server.do(project, "correct", rows=[*range(20)], add=[2])
    server.do(project, "split", theme=2)
    server.do(project, "drop", themes=[3])
    page.goto(f"{server.link}#{project[1:]}")
    expect(page.locator(".list li")).to_have_count(5)
    counts = on_screen(page)
    page.click("#tab-findings")
    expect(page.locator(".sentences")).to_contain_text("higher is better")
    sentences = page.locator(".sentences li").all_inner_texts()
    page.click("#tab-share")
    book = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Download the workbook").read_bytes()))
    assert {row[1]: row[2] for row in [*book["clusters"].values][1:]} == counts
    assert [cell.value for cell in book["summary"]["A"][1:]] == sentences
    command("assign", downloaded(page, "Download the model"), survey_csv, "-o", "out")
    assert {row["name"]: int(row["size"]) for row in read_csv("out/clusters.csv")} == counts
    assert (
        zipfile.ZipFile(downloaded(page, "Download the tables")).read("clusters.csv")
        == Path("out/clusters.csv").read_bytes()
    )
    assert "<title>Themes in survey.csv" in downloaded(page, "Download the report").read_text(encoding="utf-8")


def test_undo_and_redo_outlast_a_kill_in_the_middle_of_a_run_and_of_an_edit(survey_csv, large_csv, tmp_path, browser):
    def rename_for_ever():
        with suppress(OSError, http.client.HTTPException):
            while True:
                server.do(project, "describe", theme=1, name=f"Name {len(saved)}")
                saved.append(f"Name {len(saved)}")

    with Server(tmp_path) as server:
        project, other, saved = server.fitted(survey_csv), server.create(large_csv, date=None, by=[], score=None), []
        steps = [sizes(server.api("GET", project)), sizes(server.do(project, "merge", themes=[1, 2]))]
        steps += [sizes(server.do(project, "correct", rows=[0, 1, 2], themes=[3])), sizes(server.do(project, "learn"))]
        (renaming := threading.Thread(target=rename_for_ever)).start()
        while len(saved) < 3 and renaming.is_alive():
            time.sleep(0.01)
        assert server.api("POST", f"{other}/actions?revision=2", {"action": "run"})["job"]["is_running"]
    renaming.join()
    with Server(tmp_path) as server, browser.new_context() as context:
        assert [server.api("GET", other)[key] for key in ("fit", "interrupted")] == [None, "Find the themes"]
        n_renames = int(server.api("GET", project)["fit"]["themes"][1]["name"].split()[1]) + 1
        assert n_renames - len(saved) in (0, 1)
        for _ in range(n_renames):
            state = server.api("POST", f"{project}/undo?revision={server.api('GET', project)['revision']}")
        for step in reversed(steps):
            assert sizes(state) == step
            state = server.api("POST", f"{project}/undo?revision={state['revision']}")
        (page := context.new_page()).goto(f"{server.link}#{project[1:]}")
        page.click("#redo")
        expect(page.locator(".list li")).to_have_count(5)
        page.click("#redo")
        expect(page.locator(".list li")).to_have_count(4)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, to limit a file's size")
def test_a_full_disk_loses_nothing_that_was_saved(server, survey_csv):
    import resource

    project = server.fitted(survey_csv)
    state, limits = server.do(project, "describe", theme=0, name="Kept"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        server.api("POST", f"{project}/actions?revision={state['revision']}", {"action": "drop", "themes": [0]}, 507)
        server.api("POST", "?name=more.csv", survey_csv.read_bytes(), 507)
    finally:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
    assert server.api("GET", project) == state
    assert not [*server.folder.glob("more*")]


def test_only_the_printed_link_is_let_in(server):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/", server.link)
    assert {one.laddr.ip for one in psutil.Process(server.process.pid).net_connections() if one.status == "LISTEN"} == {
        "127.0.0.1"
    }
    for path in ("", "main.js", "api/projects"):
        status, _, headers = server.send("GET", server.root + path)
        assert (status, headers["Content-Security-Policy"][:18]) == (200, "default-src 'none'")
        assert [server.send("GET", start + path)[0] for start in ("/", "/wrong/", "/%C3%A9/")] == [403] * 3
    strangers = (
        {"Host": "example.com"},
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    )
    assert [server.send("POST", f"{server.root}api/projects/demo", **one)[0] for one in strangers] == [403] * 4
    assert server.send("GET", f"{server.root}..%2Froutes.py")[0] == 404


def test_an_upload_stays_in_its_project_and_a_huge_one_is_refused_unread(server):
    project = server.api("POST", f"?name={quote('../../escape.csv')}", b"text\nhello")["id"]
    assert [path.name for path in server.folder.parent.rglob("*escape*")] == [f"{project}.textshoal"]
    assert server.api("POST", f"/{project}/preview")["rows"] == [["hello"]]
    assert server.send("POST", f"{server.root}api/projects", **{"Content-Length": str(10**10)})[0] == 413


@pytest.mark.parametrize(
    "action",
    [
        {"action": "merge", "themes": [0, 99]},
        {"action": "describe", "theme": 0, "name": " "},
        {"action": "correct", "rows": [300], "themes": [0]},
        {"action": "correct", "rows": [0], "themes": [0, 1]},
        {"action": "configure", "setup": SETUP | {"score": "comment"}},
        {"action": "configure", "setup": SETUP | {"multi": True}},
        {"action": "unheard of"},
    ],
)
def test_a_wrong_action_changes_nothing(action, server, survey_csv):
    state = server.api("GET", project := server.fitted(survey_csv))
    assert server.api("POST", f"{project}/actions?revision={state['revision']}", action, 400)["error"]
    assert server.api("GET", project) == state


@pytest.mark.parametrize("name", ["project-1", "project-2"])
def test_a_project_of_each_format_opens_whole_and_a_newer_one_is_named(server, name):
    shutil.copy(DATA / f"{name}.textshoal", server.folder)
    steps, state = json.loads((DATA / f"{name}.json").read_text(encoding="utf-8")), server.api("GET", f"/{name}")
    for step in reversed(steps):
        assert sizes(state) == step
        state = server.api("POST", f"/{name}/undo?revision={state['revision']}")
    with closing(sqlite3.connect(server.folder / f"{name}.textshoal")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "upgrade" in next(one for one in server.api("GET", "")["projects"] if one["id"] == name)["error"]


def test_a_port_in_use_is_refused(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert command("app", "--no-browser", "--port", taken.getsockname()[1]).refuses("in use")


def test_a_file_becomes_a_named_codeframe_with_one_copy_and_one_paste(page, project):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("#tab-ask")
    page.fill("#about", "Tickets of a shop")
    page.click("#llm-draft")
    page.click("#copy")
    expect(page.locator("#said")).to_contain_text("Copied")
    prompt = page.evaluate("navigator.clipboard.readText()")
    assert "Tickets of a shop" in prompt
    page.fill("#reply", reply_to(prompt))
    page.click("#use-reply")
    page.click("#see-themes")
    expect(page.locator("aside h3").first).to_be_visible()
    assert set(page.locator("aside h3 .label").all_text_contents()) == {"Money", "Orders", "Online"}
    assert set(page.locator("aside li .name").all_text_contents()) == set(MODEL_NAMES.values())


def test_the_pages_types_are_those_of_the_servers_answers():
    script = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "page_types.py"))
    assert script["TARGET"].read_text(encoding="utf-8") == script["declarations"]()
