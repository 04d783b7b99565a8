"""The app's search and the report's follow one rule, and are given the same cases."""

from pathlib import Path

import pytest

from textshoal.outputs import report
from textshoal.text.queries import TextIndex, found_in

# Each query, with texts that it finds and texts that it does not.
CASES = {
    "rude staff": (["The staff were rude", "RUDE\nStaff"], ["rude people", "crude staff"]),
    '"rude staff"': (["such rude  staff"], ["The staff were rude", "rude staffing"]),
    "wait": (["waiting", "we waited", "long waits", "#longwait"], ["waiter", "await", "Kuwait"]),
    '"wait"': (["the wait."], ["waiting", "#longwait"]),
    "charge": (["charging", "charged"], ["charger", "surcharge"]),
    "delay": (["delayed", "delays"], ["relay"]),
    "stop": (["stopped", "stopping"], ["stopwatch"]),
    "reply": (["replies", "replied"], ["replica"]),
    "it": (["IT is slow"], ["its", "#quit", "item"]),
    "deliv*": (["delivery", "Delivered"], ["undelivered"]),
    "*charge": (["surcharge", "a charge"], ["surcharger"]),
    "c*l": (["cool", "call me"], ["cold"]),
    "cafe": (["Café", "cafe\u0301s"], ["cafeteria"]),
    "can't": (["I can’t"], ["cant"]),
    "שירות": (["השירות גרוע", "ובשירות", "שירות"], ["שירותים", "אשירות"]),
    "خدمة": (["الخدمة سيئة", "بالخدمة", "خِدمة"], ["مستخدمة"]),
    "快递": (["我的快递丢了"], ["快点递"]),
    "배송": (["배송이 늦어요"], ["배달"]),
    "c++": (["in C++ code"], ["in C code"]),
    "(a|b": (["(a|b)"], ["a", "b"]),
    "5.0": (["version 5.0"], ["5 0", "15.0", "540"]),
    "*": (["anything"], []),
}
TEXTS = [(query, text, text in found) for query, (found, others) in CASES.items() for text in found + others]


@pytest.mark.parametrize("query", CASES)
def test_the_apps_search(query):
    found, others = CASES[query]
    assert TextIndex(found + others).holding(query).tolist() == [True] * len(found) + [False] * len(others)
    assert all(found_in(text, query) for text in found) or query == "*"


def test_the_reports_search(browser):
    script = (Path(report.__file__).parent / "scripts" / "query.js").read_text(encoding="utf-8").replace("export ", "")
    finds = "cases.map(([query, text]) => patternsOf(query).every((pattern) => pattern.test(folded(text))))"
    with browser.new_page() as page:
        found = page.evaluate(f"(cases) => {{ {script}; return {finds}; }}", [list(case) for case in TEXTS])
    assert [case for case, own in zip(TEXTS, found, strict=True) if own != case[2]] == []
