"""The app leaves no user stuck: its words, its links, its projects, and a whole survey from a file to the deck."""

import re

import pytest
from playwright.sync_api import expect
from serving import ROWS, check_accessibility, downloaded, expect_texts, give, press
from synthetic import SURVEY_COLUMNS, read_csv, survey_file, survey_rows, write_csv

from textshoal.app.wording import in_the_apps_terms

MESSAGES = {
    "It is a header; --header-row 0 says not.": "It is a header; “Header row” set to 0 says not.",
    "It is unclear; give --date-order dmy.": "It is unclear; set “Dates start with” to “The day”.",
    "A cluster is big; try `n_clusters`, `stop_words`, or less.": "A theme is big; try “How many themes”, or less.",
    "It takes 5 texts; use the default `method` for more.": "It takes 5 texts.",
    "clusters.csv has no 'cluster --text `multi`'.": "clusters.csv has no 'cluster --text `multi`'.",
    "No such sheet; give --sheet one of: 'a'.": "No such sheet; set “Sheet” to one of: 'a'.",
}


@pytest.mark.parametrize(("message", "shown"), MESSAGES.items())
def test_a_message_names_only_what_the_app_has(message, shown):
    assert in_the_apps_terms(message) == shown


def test_notes_last_and_cover_nothing(page, tmp_path):
    rows = [
        ["Report of March"],
        [],
        ["comment", "rating"],
        *([row[0], row[4] if at else 99] for at, row in enumerate(ROWS)),
    ]
    give(page, "Choose a file", write_csv(tmp_path / "titled.csv", rows))
    expect(page.locator(".remark")).to_contain_text("“Header row” says otherwise")
    press(page, "Find the themes")
    expect(page.locator("#notes")).to_contain_text("Codes for no answer")
    notes, review = (page.locator(part).bounding_box() for part in ("#notes", ".review"))
    assert notes["y"] + notes["height"] <= review["y"]
    page.fill("#search", f'"{ROWS[0][0]}"')
    expect(page.locator(".texts li")).to_contain_text(["row 4"])
    page.click("#theme-0"), press(page, "Drop")
    expect(page.locator("#theme-0")).to_have_count(0)
    page.reload()
    page.click("#show-notes")
    expect(page.locator("#notes")).to_contain_text("Codes for no answer")


def test_projects_can_be_named_deleted_and_restored(page, server, project):
    page.click("#project-name"), page.keyboard.type("Spring wave\n")
    expect(page).to_have_title("Spring wave · textshoal")
    page.click(".brand")
    give(page, "Choose a file", {"name": "broken.xlsx", "mimeType": "text/plain", "buffer": b"PK\x03\x04 no"})
    expect(page.locator(".problem")).to_be_visible()
    page.click(".brand"), press(page, "Delete Spring wave")
    expect(page.locator("#said")).to_contain_text("restore")
    assert not {"Spring wave", "broken.xlsx"} & {one["name"] for one in server.api("GET", "")["projects"]}
    server.api("GET", project, status=404)
    page.get_by_text("Deleted projects (").click(), press(page, "Restore Spring wave")
    page.locator("#projects").get_by_text("Spring wave").click()
    expect(page.locator(".list li")).to_have_count(5)
    page.click(".brand"), press(page, "Delete Spring wave")
    page.get_by_text("Deleted projects (").click(), press(page, "Erase Spring wave"), press(page, "Erase")
    expect(page.locator("main")).not_to_contain_text("Spring wave")
    assert not [*server.folder.rglob(f"{project[1:]}*")]


def test_back_returns_to_the_theme_the_search_and_the_place(page, project):
    page.click("#theme-1"), page.fill("#search", "my")
    expect(page.locator("#active-filters")).to_contain_text("Search: my")
    page.click("#more")
    expect(page.locator(".texts li")).to_have_count(60)
    page.evaluate("scrollTo(0, 3000)")
    page.wait_for_timeout(300)
    page.dispatch_event("#tab-findings", "click")  # a click would first scroll the tab to the middle
    expect(page.locator(".sentences")).to_be_visible()
    page.go_back()
    expect(page.locator(".texts li")).to_have_count(60)
    expect(page.locator("#theme-1")).to_have_attribute("aria-current", "true")
    expect(page.locator("#search")).to_have_value("my")
    assert page.evaluate("scrollY") == 3000
    page.select_option("[name=show]", "none")
    expect(page.locator(".heading h2")).to_have_text("Texts with no theme")


def test_a_findings_link_opens_its_own_period(page):
    press(page, "Try the demo"), press(page, "Find the themes"), page.click("#tab-findings")
    change = page.locator(".changes li").first
    size = re.findall(r"to [\d.]+% \((\d+) of", change.inner_text())[0]
    assert re.search(r"\d+%.*0%.*\d+ \w+ 20\d\d", change.locator("svg").text_content())
    change.get_by_role("link").click()
    expect(page.locator("#active-filters")).to_contain_text("From ")
    expect_texts(page, size)


def test_a_skipped_text_is_explained_and_can_be_reached(page, project):
    page.click("#tab-sample"), press(page, "Draw 300 texts")
    expect_texts(page, 300)
    page.keyboard.type("jaajaa")
    expect(page.locator(".sticky")).to_contain_text("4 of 300 coded")
    expect(page.locator(".sticky")).to_contain_text("You skipped 1 text. Only the 2 before")
    page.click("#skipped"), page.keyboard.press("a")
    expect(page.locator(".sticky")).to_contain_text("5 of 300 coded")
    expect(page.locator("#skipped")).to_have_count(0)


def test_a_group_has_a_total_and_can_be_renamed_and_undone(page, project):
    page.check("#tick-0"), page.check("#tick-1"), press(page, "Group")
    page.keyboard.type("Money\n")
    page.locator(".list h3 button", has_text="Money").click()
    expect(page.locator(".list h3 .total")).to_have_text("120")
    expect_texts(page, 120)
    page.click("#rename-group"), page.keyboard.type("Cash\n")
    expect(page.locator(".heading h2")).to_contain_text("Cash")
    page.click("#ungroup")
    expect(page.locator(".list h3")).to_have_count(0)


def test_a_whole_survey_from_the_file_to_the_deck_with_nothing_serious_for_axe(page, server, tmp_path, command):
    pptx = pytest.importorskip("pptx", reason="needs the deck extra")
    check_accessibility(page)
    give(page, "Choose a file", survey_file(tmp_path / "wave1.csv", n_rows=400, waves=["W9"]))
    page.check("[name=text][value=liked]"), page.check("[name=text][value=disliked]")
    assert [page.input_value(f"[name={name}]") for name in ("id", "wave", "weight")] == ["id", "wave", "weight"]
    page.check("[name=multi]"), page.check("[name=sentiment]"), page.fill("[name=n_clusters]", "5")
    check_accessibility(page)
    press(page, "Find the themes")
    page.select_option("#question", "2")
    expect(page.locator(".heading")).to_contain_text("disliked")
    page.fill("#search", "courier"), page.click("#theme-0"), page.click("#edit")
    check_accessibility(page)
    page.keyboard.type("Parcels\n")
    expect(page.locator(".heading h2")).to_have_text("Parcels")
    assert "texts" not in page.inner_text(".heading b")
    check_accessibility(page)

    page.click("#tab-sample"), press(page, "Draw 300 texts")
    page.check("#select-all"), press(page, "Accept"), press(page, "Work out the counts")
    expect(page.locator("#trust .key")).to_contain_text("Quote the count")
    check_accessibility(page)

    renamed = [*SURVEY_COLUMNS[:-1], "Q7 what went wrong"]
    rows = survey_rows(400, ["W9"]) + survey_rows(400, ["W10"], seed=1)
    give(page, "Add a file", write_csv(tmp_path / "wave2.csv", [renamed, *rows]))
    expect(page.locator("dialog")).to_contain_text("Skip 400 of its 800 rows")
    expect(page.locator("[data-column=disliked]")).to_have_value(renamed[-1])
    check_accessibility(page)
    press(page, "Add")
    expect(page.locator("#trust")).to_contain_text("carried")
    press(page, "Check 100 new texts")
    expect(page.locator(".texts li").first).to_contain_text("W10")
    page.check("#select-all"), press(page, "Accept")
    expect(page.locator("#verdict")).to_contain_text("intervals stand")

    page.click("#tab-findings")
    expect(page.locator(".sentences")).to_contain_text("From “W9” to “W10”, “Parcels” rose")
    check_accessibility(page)
    page.locator("section", has_text="By region").get_by_role("link").first.click()
    expect(page.locator("#active-filters")).to_contain_text("region: ")
    page.locator("#active-filters button").click()
    page.click("#tab-banner")
    cells = page.locator(".banner tr", has_text="Parcels").locator("td a").all_inner_texts
    expect(page.locator(".banner")).to_contain_text("Effective base")
    shares = cells()
    check_accessibility(page)
    page.click("#tab-ask")
    expect(page.locator("#llm-draft")).to_be_visible()
    check_accessibility(page)
    page.click("#tab-share")
    check_accessibility(page)
    deck = pptx.Presentation(str(downloaded(page, "Download the deck")))
    assert any("“Parcels” rose" in slide.shapes.title.text for slide in deck.slides)

    command(
        "assign", downloaded(page, "Download the model"), write_csv("all.csv", [SURVEY_COLUMNS, *rows]), "-o", "out"
    )
    assert shares[1:] == [
        f"{float(row['share']):.1%}"
        for row in read_csv("out/banner.csv")
        if (row["name"], row["kind"]) == ("Parcels", "theme")
    ]
    page.select_option("#question", "1"), page.click("#tab-review")
    expect(page.locator(".list li")).to_have_count(5)
    assert "Parcels" not in page.inner_text(".list")
