"""The report, in Chromium."""

import json
import queue
import re
import shutil
import subprocess
import threading
import zipfile
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from serving import check_accessibility
from synthetic import GARDEN, SURVEY_COLUMNS, about, planted, read_csv, survey_rows, write_csv

from textshoal.cli.app import run
from textshoal.text.privacy import masked

HOSTILE = "lost card </script><script>alert(1)</script> <img src=x onerror=alert(2)> <!--"


@pytest.fixture
def visit(browser):
    """Opens out/report.html, and fails the test on any error, dialog or request."""
    page, problems = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog.dismiss()))
    page.on(
        "request",
        lambda request: (
            request.url.startswith("blob:") or "/report.html" in request.url or problems.append(request.url)
        ),
    )
    yield lambda anchor="": page.goto(Path("out/report.html").resolve().as_uri() + anchor) and page
    page.close()
    assert problems == []


def test_search_selection_time_and_segments(command, visit):
    command("demo", "-o", "out")
    page = visit()
    expect(page.locator("#summary")).to_contain_text("2 had no text")
    expect(page.locator("#map .point")).to_have_count(395)
    expect(page.locator("#changes")).to_contain_text("app")
    expect(page.locator("#segments tr", has=page.locator(".above")).first).to_contain_text("app")
    page.fill("#search", "TEAPOT came")
    expect(page.locator("#results li").first).to_contain_text("The teapot came")
    assert page.locator("#results li").count() == page.locator("#results li", has_text="teapot").count()
    page.locator("#theme-0 summary").press("Enter")
    expect(page.locator("#chosen")).to_contain_text("78 texts")
    page.locator("#theme-0 [data-texts]").press("Enter")
    expect(page.locator("#found")).to_have_text("78 texts")
    assert len(page.pdf()) > 10_000
    page.set_viewport_size({"width": 360, "height": 700})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_texts_stay_text(command, visit):
    rows = [(text, "a") for text in planted()[0]] + [(HOSTILE, HOSTILE), ("فقدت بطاقتي card", "b")] * 30
    command(
        "cluster",
        write_csv("in.csv", [("text", "team"), *rows]),
        "--by",
        "team",
        "--pretokenized",
        "-k",
        7,
        "-o",
        "out",
    )
    page = visit()
    page.fill("#search", "<script>")
    expect(page.locator("#results li > span").first).to_have_text(HOSTILE)
    assert page.locator("main img, main script:not([type])").count() == 0
    page.fill("#search", "بطاقتي")
    expect(page.locator("#results li > span").first).to_have_css("direction", "rtl")


def shared_content():
    with zipfile.ZipFile("out/model.shoal") as model:
        return model.read("model.json").decode() + "".join(
            Path("out", name).read_text(encoding="utf-8") for name in ("report.html", "clusters.csv")
        )


@pytest.mark.parametrize("tokenised", [[], ["--pretokenized"]])
def test_masking_and_leaving_out_texts(command, visit, tokenised):
    texts = [f"{text} jo.doe@example.com 4929 7731 8842 0017" for text in planted()[0][:30]] + planted()[0][30:]
    write_csv("in.csv", [["text"], *([text] for text in texts)])
    command("cluster", "in.csv", "-o", "out", *tokenised)
    assert "jo.doe@example.com 4929 7731" in shared_content()
    command("cluster", "in.csv", "-o", "out", "--mask", *tokenised)
    assert "[e-mail] [number]" in shared_content()
    assert not any(secret in shared_content() for secret in ("jo.doe", "4929 7731", '"8842"'))
    command("cluster", "in.csv", "-o", "out", "--no-texts", *tokenised)
    content = shared_content()
    assert not any(text in content for text in texts)
    expect(visit().locator("#map .point")).to_have_count(200)


def test_a_large_corpus_gives_a_sample_under_15_mb(command, visit):
    rng, texts = np.random.default_rng(0), planted()[0]
    write_csv("in.csv", [["text"], *([f"{texts[at]} {'<' * 300}"] for at in rng.integers(200, size=26_000))])
    command("cluster", "in.csv", "-o", "out")
    assert Path("out/report.html").stat().st_size < 15e6
    page = visit()
    expect(page.locator("#texts")).to_contain_text("of the 26,000 texts")
    expect(page.locator("#found")).to_contain_text("in the sample")


@pytest.mark.parametrize(
    "secret", ["4111 - 1111 - 1111", "555–123–4567", "+44 (20) 7946\u202f0018", "jo&#64;example.com"]
)
def test_what_is_masked(secret):
    assert masked(f"call {secret} by 2025") in ("call [number] by 2025", "call [e-mail] by 2025")


def test_an_address_inside_a_link_is_masked():
    assert masked("https://example.com/?to=jo%40example.com") == "https://example.com/?to=[e-mail]"


LONG = " ".join(about(["parcel", "courier", "late", "depot", "driver"], 30)) + " and then a walrus"
ODD = [
    "card can’t be blocked",
    "card can't be replaced",
    "my cardigan was stolen",
    "CAFÉ card",
    "=1+1 card",
    "n/a",
    LONG,
]
RIGHT_TO_LEFT = ["הכרטיס שלי אבד card", "فَقدت بطاقتي card"]


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    """Sorted by subject. "app" doubles on 16 March and is commoner in the north; 31 March has three texts."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("survey")
    rows = []
    for subject, text in sorted(zip(*planted(300)[::-1], strict=True)):
        day = rng.integers(16 if subject == "app" and rng.random() < 0.6 else 1, 31)
        region = "north" if subject == "app" and rng.random() < 0.4 else f"region {rng.integers(9)}"
        rows.append([text, f"2025-03-{day:02}", region, rng.integers(3, 11) - 3 * (subject == "parcel")])
    others = [*ODD, *RIGHT_TO_LEFT, *(f"{text} card" for text in about(GARDEN, 2))]
    rows += [[text, f"2025-03-{31 if at < 3 else 9:02}", "north", 5] for at, text in enumerate(others)]
    write_csv(folder / "in.csv", [["text", "day", "region", "score"], *rows])
    flags = "-k 5 --date day --by region --score score --sentiment -q".split()
    assert run(["cluster", str(folder / "in.csv"), "-o", str(folder / "out"), *flags]) == 0
    return folder


@pytest.fixture
def page(survey, visit, monkeypatch):
    monkeypatch.chdir(survey)
    return visit()


SEARCHES = [
    ("card", r"\bcard\b"),
    ("card*", r"\bcard"),
    ("walrus", "walrus"),
    ('"can\'t be"', "can['’]t be"),
    ("“lost stolen”", "lost stolen"),
    ('"pin" "fraud"', r"\bpin\b.*fraud|fraud.*\bpin\b"),
    ("cafe", "CAFÉ"),
    ("(1+1", "nothing"),
    ("فقدت", "فَقدت"),
]


def test_a_search_counts_what_the_input_holds(page):
    for query, pattern in SEARCHES:
        rows = [row for row in read_csv("out/assignments.csv") if re.search(pattern, row["text"])]
        page.fill("#search", query)
        expect(page.locator("#found"), query).to_have_text(re.compile(f"^{len(rows)} text"))
        by_theme = Counter(row["cluster_name"] for row in rows if row["cluster_name"])
        expect(page.locator("#by-theme button"), query).to_have_count(len(by_theme))
        assert sorted(page.locator("#by-theme button").all_inner_texts()) == sorted(
            f"{a} {b}" for a, b in by_theme.items()
        )
        expect(page.locator("#results li:has(mark)"), query).to_have_count(min(len(rows), 20))
        page.fill("#search", "")
        expect(page.locator("#results li:has(mark)")).to_have_count(0)


def test_a_long_text_can_be_read_whole(page):
    page.fill("#search", "walrus")
    page.click("#results button")
    expect(page.locator("#results li > span").first).to_have_text(LONG)


def test_browsing_gives_a_fair_spread_and_the_weak_and_left_out_texts(page):
    assert len(set(page.locator("#results li a").all_inner_texts())) >= 4
    rows = read_csv("out/assignments.csv")
    for fit, own in (
        ("weak", [row["flag"] == "weak" for row in rows]),
        ("out", [row["cluster"] == "-1" for row in rows]),
    ):
        page.select_option("#fit", fit)
        assert sum(own) > 0
        expect(page.locator("#found")).to_have_text(re.compile(f"^{sum(own)} text"))


def test_the_changes_are_those_of_the_table(page):
    shown, rows = page.locator("#changes tbody tr").all_inner_texts(), read_csv("out/changes.csv")
    assert len(shown) == len(rows) > 0
    for text, row in zip(shown, rows, strict=True):
        assert all(
            part in text for part in (row["cluster_name"], row["kind"], row["date"], f"{float(row['after']):.1%}")
        )


def test_a_thin_day_is_counted_and_is_no_peak(page):
    *lines, bars = page.evaluate("document.getElementById('timeline').data")
    assert (bars["x"][-1], bars["y"][-1], bars["text"][-1]) == ("2025-03-31", 3, "3")
    assert bars["marker"]["color"][-1] != bars["marker"]["color"][0]
    assert all(line["y"][-1] is None is not line["y"][0] for line in lines)


def test_segments_lead_with_the_largest_difference_and_fit_a_phone(page):
    marked = [row for row in read_csv("out/segments.csv") if row["differs"]]
    largest = max(marked, key=lambda row: abs(float(row["share"]) - float(row["share_elsewhere"])))
    expect(page.locator("#by-1 tbody th").first).to_have_text(largest["cluster_name"])
    expect(page.locator("#by-1 .above, #by-1 .below")).to_have_count(len(marked))
    page.set_viewport_size({"width": 360, "height": 700})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_every_theme_is_in_the_segments(command, visit):
    write_csv("in.csv", [["text", "team"], *([text, at % 2] for at, text in enumerate(planted(100)[0]))])
    command("cluster", "in.csv", "-o", "out", "-k", 70, "--by", "team")
    expect(visit().locator("#by-1 tbody tr")).to_have_count(70)


def test_a_link_opens_its_theme_and_back_returns(page, visit):
    link = page.locator("#by-1 a").first
    link.click()
    expect(page.locator(f"{link.get_attribute('href')} .inside")).to_be_in_viewport()
    page.go_back()
    expect(link).to_be_in_viewport()
    page.goto("about:blank")
    expect(visit("#theme-3").locator("#theme-3 .inside")).to_be_in_viewport()


def test_each_sentence_links_to_its_evidence(page):
    targets = [link.get_attribute("href") for link in page.locator(".sentences a").all()]
    assert set(targets) == {"#themes", "#score", "#time", "#segments", "#sentiment"}
    assert all(page.locator(target).count() == 1 for target in targets)


def test_charts_and_texts_can_be_saved(page):
    def saved(button):
        page.wait_for_timeout(150)  # Chromium drops any download after the tenth in a second
        with page.expect_download() as download:
            button.click()
        return download.value.path()

    pictures, tables = (page.locator(f"[data-{kind}]").all() for kind in ("picture", "table"))
    assert [saved(button).read_bytes()[:4] for button in pictures] == [b"\x89PNG"] * 4
    assert [len(read_csv(saved(button))) for button in tables][:4] == [5, 5, 31, 5]
    rows = read_csv("out/assignments.csv")
    theme = next(row["cluster"] for row in rows if "1+1" in row["text"])
    page.select_option("#filter", theme)
    expected = [(str(at), row["text"]) for at, row in enumerate(rows, 1) if row["cluster"] == theme]
    assert [(row["row"], row["text"]) for row in read_csv(saved(page.locator("#save-texts")))] == expected


def test_nothing_serious_stands_in_a_screen_readers_way(command, visit):
    write_csv("survey.csv", [SURVEY_COLUMNS, *survey_rows(300)])
    questions = ["--question", "liked", "--question", "disliked"]
    findings = ["--wave", "wave", "--by", "region", "--score", "nps", "--sentiment"]
    assert command("cluster", "survey.csv", *questions, *findings, "-o", "out").status == 0
    page = visit()
    page.evaluate("for (const one of document.querySelectorAll('details')) one.open = true")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        check_accessibility(page)


def test_print_cuts_no_column_off(page):
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    assert page.evaluate("""() => [...document.querySelectorAll("th, td")].every(
        (cell) => cell.getBoundingClientRect().right <= 700 && cell.scrollWidth <= cell.clientWidth + 1)""")
    expect(page.locator("#by-1 thead th")).to_have_count(11)


def test_groups_do_not_look_like_themes(command, visit):
    write_csv("in.csv", [["text"], *zip(planted()[0])])
    command("cluster", "in.csv", "-o", "out", "-k", "12")
    page = visit()
    expect(page.locator(".group h3").first).to_contain_text(re.compile(r"Group.*\d themes"))
    expect(page.locator(".groups li").first).to_contain_text("themes")
    expect(page.locator(".group h3").first).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")


@pytest.mark.parametrize("text", RIGHT_TO_LEFT)
def test_right_to_left_texts_run_their_way(text, page):
    page.fill("#search", text.split()[1])
    expect(page.locator("#results li > span").first).to_have_text(text)
    expect(page.locator("#results li > span").first).to_have_css("direction", "rtl")


def test_in_firefox(survey, tmp_path):
    """Playwright cannot drive an ordinary Firefox, so a page of ours uses the report and posts what it saw."""
    if not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox on the PATH")
    seen = queue.Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            seen.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    (survey / "firefox.html").write_text(
        """<meta charset=utf-8><iframe src="out/report.html#theme-1" width=1000 height=700></iframe><script>
    onload = () => { const page = frames[0].document, all = (selector) => page.querySelectorAll(selector).length;
      page.getElementById("search").value = "“can't be”";
      page.getElementById("texts").dispatchEvent(new Event("input"));
      const body = JSON.stringify(["#results mark", "#theme-1[open]", "#timeline .trace", "#map .point"].map(all));
      fetch("seen", { method: "POST", body }); }</script>""",
        encoding="utf-8",
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=survey)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/firefox.html"
        with subprocess.Popen([firefox, "--headless", "--no-remote", "--profile", tmp_path, url]) as process:
            try:
                *counts, n_points = seen.get(timeout=120)
            finally:
                process.terminate()
                server.shutdown()
    assert counts == [2, 1, 6]
    assert n_points > 1500
