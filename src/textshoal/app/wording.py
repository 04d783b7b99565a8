"""Messages in the app's own terms. The engine names the command's flags and Python's parameters."""

import re

# What the page calls each option. A clause that names any other is left out, since it cannot be followed here.
FIELDS = {
    "text": "The texts",
    "question": "The texts",
    "sheet": "Sheet",
    "header_row": "Header row",
    "delimiter": "Delimiter",
    "encoding": "Encoding",
    "no_quotes": "No quotes",
    "date": "Date",
    "date_order": "Dates start with",
    "score": "Score",
    "score_best": "The best score is",
    "weight": "Weight",
    "by": "Segments to compare",
    "id": "Id",
    "wave": "Wave",
    "missing": "Codes for no answer",
    "labels": "Codes that you already have",
    "n_clusters": "How many themes",
    "multi": "A text can have several themes",
    "embed": "Use meaning as well as words",
    "sentiment": "Count praise and complaint",
    "min_confidence": "Least confidence",
    "llm_code": "Code texts",
}
VALUES = {"dmy": "“The day”", "mdy": "“The month”", "ymd": "“The year”"}

_QUOTED = re.compile(r"""((?<!\w)'(?:[^'\\]|\\.)*'(?!\w)|"[^"]*"|“[^”]*”)""")  # users' own words
_OPTION = re.compile(r"(?<![\w-])--(?P<flag>[a-z][a-z-]*)(?: (?P<value>\d+|dmy|mdy|ymd)\b)?|`(?P<name>\w+)`")
_CLAUSE = re.compile(r"(;|,? or |, |\. )")
_CLUSTER = re.compile(r"(?<![\w/.-])([cC])luster(s?)(?![\w/-]|\.\w)")
_HIDDEN = re.compile("\0(\\d+)\0")


def in_the_apps_terms(message: str) -> str:
    pieces = _QUOTED.split(message.replace("\0", " "))
    plain = "".join(f"\0{at}\0" if at % 2 else piece for at, piece in enumerate(pieces))
    plain = plain.replace("use --format csv", "download the tables instead")
    plain = plain.replace("cluster its rows afresh", "start a project from its rows")
    plain = _without_other_options(plain)
    plain = re.sub(r"\b(?:give|add) (?=--|`)", "set ", plain)
    plain = re.sub(r"(set (?:--[a-z-]+|`\w+`)) (?=one of|a column|another column)", r"\1 to ", plain)
    plain = re.sub(r"\bset (“[^”]*”) set to", r"set \1 to", _OPTION.sub(_field, plain))
    plain = _CLUSTER.sub(lambda word: f"{'T' if word[1] == 'C' else 't'}heme{word[2]}", plain)
    return _HIDDEN.sub(lambda hidden: pieces[int(hidden[1])], plain)


def _name(option: re.Match[str]) -> str:
    return (option["flag"] or option["name"]).replace("-", "_")


def _field(option: re.Match[str]) -> str:
    field = f"“{FIELDS.get(_name(option), _name(option))}”"
    return f"{field} set to {VALUES.get(option['value'], option['value'])}" if option["value"] else field


def _without_other_options(message: str) -> str:
    first, *rest = _CLAUSE.split(message.removesuffix("."))
    kept, lost_mark = [first], None
    for mark, clause in zip(rest[::2], rest[1::2], strict=True):
        if any(_name(option) not in FIELDS for option in _OPTION.finditer(clause)):
            lost_mark = lost_mark or (mark if mark in (";", ". ") else None)
            continue
        kept += ["; " if lost_mark and mark not in (";", ". ") else mark, clause]
        lost_mark = None
    return "".join(kept) + ("." if message.endswith(".") else "")
