"""No work is lost or misdirected in the browser: with two tabs, quick keys, double clicks or a run under way."""

import os
import time

import psutil
import pytest
from playwright.sync_api import expect
from serving import ROWS, Server, expect_texts, give, on_screen, opened, press, sizes, watched_page
from synthetic import write_csv


def themes_of(server, project, **wanted):
    return {
        one["row"]: sorted(one["themes"]) for one in server.api("POST", f"{project}/texts?rows=1000", wanted)["rows"]
    }


def shown_rows(page):
    return [int(item.get_attribute("id").removeprefix("row-")) for item in page.locator(".texts li").all()]


def expect_steps(page, label):
    expect(page.locator("#undo")).to_have_attribute("title", f"Undo: {label}")
    expect(page.locator("#job")).to_be_empty()


@pytest.fixture
def multi(page, server, survey_csv):
    return opened(page, server, server.fitted(survey_csv, multi=True))


def test_two_tabs_edit_a_theme_and_only_a_real_conflict_is_shown(page, server, project):
    page.click("#theme-0"), page.click("#edit")
    server.do(project, "describe", theme=0, description="From the first tab")
    page.fill("dialog [name=name]", "Second"), press(page, "Save")
    expect(page.locator(".heading h2")).to_have_text("Second")
    expect(page.locator(".heading")).to_contain_text("From the first tab")

    page.click("#edit")
    server.do(project, "describe", theme=0, name="First")
    page.fill("dialog [name=name]", "Third"), press(page, "Save")
    expect(page.locator("dialog .problem")).to_contain_text("changed its name to “First”")
    assert "First" in sizes(server.api("GET", project))
    press(page, "Save")
    expect(page.locator(".heading h2")).to_have_text("Third")


def test_two_tabs_code_one_text(page, server, project):
    row, names = shown_rows(page)[0], list(sizes(server.api("GET", project)))
    theirs, mine = (theme for theme in range(3) if theme != max(themes_of(server, project)[row]) % 3)
    page.click(f"#row-{row} .chips")
    server.do(project, "correct", rows=[row], themes=[theirs])
    press(page, names[mine])
    expect(page.locator("dialog")).to_contain_text(f"coded this text as '{names[theirs]}'")
    assert themes_of(server, project)[row] == [theirs]
    press(page, "Use mine")
    expect(page.locator(f"#row-{row} .chips")).to_have_text(names[mine])


def test_two_tabs_add_different_themes_to_one_text(page, server, multi):
    row, names = shown_rows(page)[0], list(sizes(server.api("GET", multi)))
    own = themes_of(server, multi)[row]
    theirs, mine, *_ = (theme for theme in range(5) if theme not in own)
    page.click(f"#row-{row} .chips")
    server.do(multi, "correct", rows=[row], add=[theirs])
    press(page, names[mine]), press(page, "Save")
    expect(page.locator("#said")).to_contain_text("Coded 1 text")
    assert themes_of(server, multi)[row] == sorted([*own, theirs, mine])


@pytest.mark.parametrize("box", [".texts li:nth-child(1) input", "#select-all"])
def test_a_texts_own_controls_act_on_it_alone(page, server, project, box):
    _, second, third, *_ = shown_rows(page)
    page.check(box)
    page.locator(f"#row-{second}").get_by_role("button", name="Accept").click()
    page.click(f"#row-{third} .chips"), page.locator(".options button").last.click()
    expect(page.locator(".sticky")).to_contain_text("coded 2 different texts")
    assert set(themes_of(server, project, show="coded")) == {second, third}
    expect(page.locator(box)).to_be_checked()


def test_a_new_name_and_the_ticks_are_all_saved(page, server, multi):
    first, second, *_ = shown_rows(page)
    before, names = themes_of(server, multi), list(sizes(server.api("GET", multi)))
    for row, name, finish in (
        (first, "Parking", "Save, with a new theme"),
        (second, "Wifi", "Make a new theme “Wifi”"),
    ):
        other = next(theme for theme in range(5) if theme not in before[row])
        page.click(f"#row-{row} .chips"), press(page, names[other])
        page.fill("#find-theme", name), press(page, finish)
        expect(page.locator(f"#row-{row} .chips")).to_contain_text(name)
        new = server.settled(multi)["fit"]["themes"][-1]["cluster"]
        assert themes_of(server, multi)[row] == sorted([*before[row], other, new])


def test_coding_by_keyboard_moves_on(page, server, multi):
    server.do(multi, "describe", theme=0, name="Food")
    page.reload()
    expect_texts(page, 300)
    rows = shown_rows(page)[:4]
    page.keyboard.type("j" + "cFood\n" * 4)
    expect(page.locator(".sticky")).to_contain_text("coded 4 different texts")
    assert set(themes_of(server, multi, show="coded", theme=0)) == set(rows)


def test_a_mistyped_name_makes_no_theme(page, server, project):
    revision = server.do(project, "describe", theme=0, name="Food")["revision"]
    page.reload()
    expect_texts(page, 300)
    page.keyboard.type("jcfod\n\n")
    expect(page.locator(".options button")).to_have_text(["Food", "Make a new theme “fod”"])
    assert server.api("GET", project)["revision"] == revision
    page.keyboard.press("ArrowDown"), page.keyboard.press("Enter")
    expect_steps(page, "Code texts")
    assert (list(themes_of(server, project, show="coded").values()), len(on_screen(page))) == ([[0]], 5)


def test_a_correction_waits_for_the_learning(page, server, project, large_csv):
    first, second, third, *_ = shown_rows(page)
    page.keyboard.type("ja")
    expect_steps(page, "Code texts")
    other = server.create(large_csv, date=None, by=[], score=None, n_clusters=None, multi=True)
    server.api("POST", f"{other}/actions?revision=2", {"action": "run"})  # the learning has to wait for this
    press(page, "Learn from them")
    expect(page.locator("#job")).to_contain_text("Learn from your coding")
    page.focus(f"#row-{second}"), page.keyboard.type("nn")
    expect(page.locator("#job")).to_contain_text("2 changes will be saved")
    server.api("POST", f"{other}/cancel")
    expect(page.locator(".sticky")).to_contain_text("coded 2 different texts")
    coded = themes_of(server, project, show="coded")
    assert (set(coded), coded[second], coded[third]) == ({first, second, third}, [], [])
    expect(page.locator("#failed")).to_be_empty()


def test_coding_a_text_says_how_many_changed(page, server, tmp_path):
    file = write_csv(tmp_path / "in.csv", [["comment"], *([row[0]] for row in ROWS), *[["Nothing"]] * 249])
    opened(page, server, server.fitted(file, date=None, by=[], score=None))
    page.fill("#search", "nothing")
    expect_texts(page, 249)
    page.locator(".texts .chips").first.click(), page.locator(".options button").first.click()
    expect(page.locator("#said")).to_contain_text("Coded 249 texts")


def test_cancelled_work_stops_and_holds_up_nothing(server, large_csv, survey_csv):
    project = server.create(large_csv, date=None, by=[], score=None, n_clusters=None, multi=True)
    server.api("POST", f"{project}/actions?revision=2", {"action": "run"})
    while "Choosing" not in server.api("GET", project)["job"]["progress"]:
        time.sleep(0.01)
    assert server.api("POST", f"{project}/cancel")["job"] is None
    assert server.api("GET", server.fitted(survey_csv))["fit"]
    process = psutil.Process(server.process.pid)
    while process.cpu_percent(0.2) > 10:
        pass
    assert [server.api("GET", project)[key] for key in ("fit", "interrupted", "revision")] == [None, None, 2]


def test_a_cancelled_run_leaves_redo(page, server, survey_csv, large_csv):
    give(page, "Choose a file", survey_csv), press(page, "Find the themes")
    expect_steps(page, "Find the themes")
    page.click("#undo")
    other = server.create(large_csv, date=None, by=[], score=None, n_clusters=None, multi=True)
    server.api("POST", f"{other}/actions?revision=2", {"action": "run"})
    page.fill("[name=n_clusters]", "3"), press(page, "Find the themes"), press(page, "Cancel")
    server.api("POST", f"{other}/cancel")
    expect(page.locator("#said")).to_have_text("Cancelled. Nothing was changed.")
    page.click("#redo")
    expect(page.locator(".list li")).to_have_count(5)


def test_a_double_click_acts_once(page, server):
    def double_click(name):
        page.get_by_role("button", name=name, exact=True).dblclick(delay=40)

    n_projects = len(server.api("GET", "")["projects"])
    double_click("Try the demo"), double_click("Find the themes")
    page.click("#tab-sample"), double_click("Draw 300 texts")
    expect(page.locator(".sticky b")).to_contain_text("0 of 300")
    page.click("#tab-share"), double_click("Start")
    expect(page.locator("#file-size")).to_be_visible()
    copy, first, *others = server.api("GET", "")["projects"]
    assert (len(others), server.api("GET", f"/{first['id']}")["revision"]) == (n_projects, 3)
    assert copy["name"] != first["name"]


def test_fewer_themes_first_says_which_go(page, server, project):
    for theme in range(5):
        server.do(project, "describe", theme=theme, name=f"Mine {theme}")
    page.reload()
    page.click("#resize"), page.fill("[name=k]", "3")
    expect(page.locator("#mergers b")).to_have_count(2)
    going = set(page.locator("#mergers b").all_inner_texts())
    press(page, "Change")
    expect(page.locator(".list li")).to_have_count(3)
    assert set(on_screen(page)) == {f"Mine {theme}" for theme in range(5)} - going


def test_the_first_download_of_the_embedding_model_can_be_cancelled_and_repeated(
    browser, encoder, survey_csv, tmp_path
):
    empty = {name: str(tmp_path / "hub") for name in ("HF_HOME", "HF_HUB_CACHE", "TEXTSHOAL_CACHE")}
    with Server(tmp_path / "app", os.environ | empty) as server, watched_page(browser, server) as page:
        give(page, "Choose a file", survey_csv)
        page.check("[name=embed]"), press(page, "Find the themes")
        expect(page.locator("#progress")).to_contain_text("Downloading")
        press(page, "Cancel")
        expect(page.locator("#said")).to_contain_text("Cancelled")
        press(page, "Find the themes")
        expect(page.locator(".list li").or_(page.locator("#failed span")).first).to_be_visible(timeout=180_000)
        if "huggingface.co" in page.inner_text("#failed"):
            pytest.skip("needs a connection to huggingface.co")
        expect(page.locator(".list li")).to_have_count(5)
    assert [*(tmp_path / "hub").rglob("*.onnx")]
