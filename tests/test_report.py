"""The report, in Chromium."""

import shutil
import zipfile
from collections import Counter
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from synthetic import planted, write_csv

from textshoal.analysis.breakdowns import BASE, timeline
from textshoal.text.privacy import masked

HOSTILE = "lost card </script><script>alert(1)</script> <img src=x onerror=alert(2)> <!--"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens out/report.html, and fails the test on any error, dialog or request."""
    page, problems = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog.dismiss()))
    page.on("request", lambda request: request.url.endswith("/report.html") or problems.append(request.url))
    yield lambda: page.goto(Path("out/report.html").resolve().as_uri()) and page
    page.close()
    assert problems == []


def test_search_selection_time_and_segments(command, visit):
    command("demo", "-o", "out")
    page = visit()
    expect(page.locator("#summary")).to_contain_text("2 were blank")
    expect(page.locator("#map .point")).to_have_count(395)
    expect(page.locator("#time .movers").first).to_contain_text("app")
    expect(page.locator("#segments tr", has=page.locator(".above")).first).to_contain_text("app")
    page.fill("#search", "TEAPOT came")
    expect(page.locator("#results li").first).to_contain_text("The teapot came")
    assert page.locator("#results li").count() == page.locator("#results li", has_text="teapot").count()
    page.locator("#theme-0 summary").press("Enter")
    expect(page.locator("#chosen")).to_contain_text("78 texts")
    page.locator("#theme-0 button").press("Enter")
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
    assert page.locator("main img, main script").count() == 0
    page.fill("#search", "بطاقتي")
    expect(page.locator("#results li > span").first).to_have_css("direction", "rtl")


def shared_content():
    with zipfile.ZipFile("out/model.shoal") as model:
        return model.read("model.json").decode() + "".join(
            Path("out", name).read_text() for name in ("report.html", "clusters.csv")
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
    expect(visit().locator("#texts")).to_contain_text("of the 26,000 texts")


@pytest.mark.parametrize(
    "secret", ["4111 - 1111 - 1111", "555–123–4567", "+44 (20) 7946\u202f0018", "jo&#64;example.com"]
)
def test_what_is_masked(secret):
    assert masked(f"call {secret} by 2025") in ("call [number] by 2025", "call [e-mail] by 2025")


@pytest.mark.parametrize(
    ("days", "unit", "undated"),
    [
        (["1970-01-01", "2025-03-04", "2025-03-20"], "day", 1),
        (["2025-01-01", "2025-02-01", "2025-03-01"], "month", 0),
        (["1970-01-01", "1971-01-01", "1972-01-01"], "year", 0),
    ],
)
def test_the_periods_suit_the_dates(days, unit, undated):
    found = timeline(Counter((date.fromisoformat(day).toordinal(), BASE) for day in days), np.arange(1))
    assert (found.unit, found.undated) == (unit, undated)


def test_an_address_inside_a_link_is_masked():
    assert masked("https://example.com/?to=jo%40example.com") == "https://example.com/?to=[e-mail]"
