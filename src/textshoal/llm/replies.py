"""Reading replies as they really come. Whatever is in doubt is left out, so that it can be asked for again."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from textshoal.llm.prompts import END

Answer = list[tuple[int, int | None]]  # each theme's place in the list that was sent, and its tone if it has one
COLUMNS = ("name", "group", "description")
LONGEST_REPLY, LONGEST_LINE = 300_000, 5000  # characters
LONGEST_NAME, LONGEST_DESCRIPTION, MOST_THEMES, MOST_EXAMPLES = 80, 400, 200, 12
_THINKING = re.compile(r"<(think|thinking|reasoning|thought)>.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_TONE = re.compile(r"(.*?)[\s*_`]*(?:[(\[]\s*([-+0−–]|positive|negative|neutral)\s*[)\]])?", re.IGNORECASE)
_TONES = {"+": 1, "positive": 1, "0": 0, "neutral": 0, "-": -1, "−": -1, "–": -1, "negative": -1}
_DECORATION = " \t*_`\"'“”‘’.:=>→—–-,[]"
_NONE = ("(none)", "none", "no theme")
_HEADINGS = {
    "name": ("name", "theme", "theme name", "code", "label"),
    "group": ("group", "group name", "net", "category", "parent"),
    "description": ("description", "definition"),
    "examples": ("examples", "example phrases"),
}


def without_thinking(reply: str) -> str:
    """Leave out a model's thoughts, even where their opening or closing tag is missing."""
    reply = _THINKING.sub("", reply[:LONGEST_REPLY])
    return re.split(r"</think(?:ing)?>", reply, flags=re.IGNORECASE)[-1].strip()


def answers_in(reply: str, texts: Mapping[str, str], names: Sequence[str]) -> dict[str, Answer]:
    """Find the sound answers for the `texts`, by their ids. Only the listed `names` are themes."""
    reply = without_thinking(reply)
    # A name that differs from another only in its marks must be written exactly.
    uses = Counter(map(_key, names))
    places = {_key(name): at for at, name in enumerate(names) if uses[_key(name)] == 1}
    places |= {_exact_key(name): at for at, name in enumerate(names)}
    entries, is_whole = list(_lines_in(reply, texts)), bool(re.search(rf"^\W*{END}\W*$", reply, re.MULTILINE))
    if re.search(r'[{\[]\s*"', reply) and "{" in reply:
        from_json = list(_entries_in(_json_in(reply), texts))
        if len(from_json) >= len(entries):
            entries, is_whole = from_json, reply.count("{") == reply.count("}")
    found = [(key, _answer(pieces, places)) for key, pieces in entries]
    if entries and not is_whole:  # the last may have been cut short
        has_every_text = len({key for key, _ in entries}) == len(texts)
        last = _key(entries[-1][1][-1]) if entries[-1][1] else ""
        starts_another = any(other != last and other.startswith(last) for other in uses)
        if not has_every_text or starts_another or _answer(entries[-1][1][-1:], places) is None:
            found.pop()

    answers: dict[str, Answer] = {}
    contradicted = set()
    for key, answer in found:
        if answer is not None and answers.setdefault(key, answer) != answer:
            contradicted.add(key)
    return {key: answer for key, answer in answers.items() if key not in contradicted}


def themes_in(reply: str) -> list[dict[str, str]]:
    """Find a codeframe's rows, in Markdown, CSV, tab-separated cells or JSON. A name is taken once.

    Each row has the `COLUMNS`, and its examples one a line if it has any.
    """
    reply = without_thinking(reply)
    rows = _table_in(reply)
    if not rows and "{" in reply:
        rows = list(_themes_in_json(_json_in(reply), ""))
    themes: dict[str, dict[str, str]] = {}
    group = ""
    for row in rows:
        name, own_group, description = (_plain(row.get(column, "")) for column in COLUMNS)
        group = own_group or group
        name = name.replace("|", "/").replace(";", ",")
        if any(map(str.isalpha, name)) and len(name) <= LONGEST_NAME and _key(name) not in _NONE:
            cells = name, group[:LONGEST_NAME], description[:LONGEST_DESCRIPTION]
            theme = dict(zip(COLUMNS, cells, strict=True))
            examples = [_plain(one)[:LONGEST_DESCRIPTION] for one in re.split(r";|<br\s*/?>", row.get("examples", ""))]
            if any(examples):
                theme["examples"] = "\n".join(list(filter(None, examples))[:MOST_EXAMPLES])
            themes.setdefault(_key(name), theme)
    return list(themes.values())[:MOST_THEMES]


def _lines_in(reply: str, texts: Mapping[str, str]) -> Iterator[tuple[str, list[str]]]:
    """Yield the id that a line starts with, and the rest of it in pieces. An echo of the text is left out."""
    for line in reply.splitlines():
        found = re.match(r"[\W_]*(?:\d+\W+|id\W+)?([a-z]{4}\d+)(?![^\W_])(.*)", line[:LONGEST_LINE], re.IGNORECASE)
        key = found[1].lower() if found else ""
        if not found or key not in texts or key[:4] in found[2].lower():
            continue
        rest, quoted = found[2], json.dumps(texts[key], ensure_ascii=False)
        for echo in (quoted, '"' + texts[key].replace('"', '""') + '"'):
            if rest.lstrip(" ,:|\t*").startswith(echo) and rest.strip(" ,:|\t*") != echo:
                rest = rest.replace(echo, "", 1)
        if rest != f": {quoted}":  # that is the prompt's own line
            pieces = [piece for piece in re.split(r'[;|\t]|",\s*"|<br\s*/?>', rest) if piece.strip(_DECORATION)]
            if len(pieces) > 1 and _key(pieces[0]) == _key(texts[key]):
                del pieces[0]
            yield key, pieces


def _json_in(reply: str) -> Any:
    import json_repair

    start = min(at for at in (reply.find("{"), reply.find("[{"), reply.find("[\n")) if at >= 0)
    with suppress(ValueError, RecursionError):
        return json_repair.loads(reply[start:].partition("```")[0])
    return None


def _entries_in(value: Any, texts: Mapping[str, str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each id in some JSON, with the strings that stand under it or beside it."""
    if isinstance(value, list):
        for entry in value:
            yield from _entries_in(entry, texts)
    elif isinstance(value, dict):
        own = [one for one in value.values() if isinstance(one, str) and one.lower() in texts]
        if len(own) == 1:
            others = {field: one for field, one in value.items() if one != own[0] and field.lower() != "text"}
            yield own[0].lower(), _strings_in(others)
            return
        for field, one in value.items():
            if field.lower() in texts:
                yield field.lower(), _strings_in(one)
            else:
                yield from _entries_in(one, texts)


def _strings_in(value: Any) -> list[str]:
    if isinstance(value, dict):
        tone = value.get("tone") or value.get("sentiment")
        strings = _strings_in([one for one in value.values() if one != tone]) if value else []
        if isinstance(tone, str) and tone.strip("()").lower() in _TONES:
            return [f"{one} ({tone.strip('()')})" for one in strings]
        return strings
    if isinstance(value, list):
        return [one for entry in value for one in _strings_in(entry)] if value else [_NONE[0]]
    return re.split("[;|]", value) if isinstance(value, str) else []


def _answer(pieces: Sequence[str], places: Mapping[str, int]) -> Answer | None:
    """Return the listed themes among the pieces; none if they say so; or None if they make no sense."""
    answer: dict[int, int | None] = {}
    for piece in pieces:
        answer |= _themes_of(piece, places)
    if answer:
        return list(answer.items())
    return [] if pieces and _key(_toned(pieces[0])[0]) in _NONE else None


def _themes_of(piece: str, places: Mapping[str, int]) -> Answer:
    """Read a piece as one name, or as names joined by commas. A piece that holds anything else is prose."""
    parts, found, start = piece.strip(" ,").split(","), [], 0
    while start < len(parts):
        for end in range(min(len(parts), start + 6), start, -1):
            joined = ",".join(parts[start:end])
            name, tone = (joined, None) if _place(joined, places) is not None else _toned(joined)
            place = _place(name, places)
            if place is not None:
                found.append((place, tone))
                start = end
                break
        else:
            return []
    return found


def _place(name: str, places: Mapping[str, int]) -> int | None:
    return places.get(_exact_key(name), places.get(_key(name)))


def _exact_key(name: str) -> str:
    return "=" + " ".join(name.strip(' \t:*"').split()).casefold()


def _toned(piece: str) -> tuple[str, int | None]:
    found = _TONE.fullmatch(" ".join(piece[:300].split()).strip(' *_`"“”.'))
    if not found or not found[2]:
        return piece, None
    return found[1], _TONES[found[2].lower()]


def _key(name: str) -> str:
    return " ".join(name.replace("’", "'").replace(" and ", " & ").strip(_DECORATION).split()).casefold()


def _table_in(reply: str) -> list[dict[str, str]]:
    """Read the longest table that has a heading for the names. A last row that was cut short is left out."""
    lines = [line.strip(" ")[:LONGEST_LINE] for line in reply.splitlines() if not re.fullmatch(r"[\s|:+-]*", line)]
    tables: list[list[dict[str, str]]] = []
    columns: list[str] = []
    delimiter = "|"
    for line in lines:
        headings = [(mark, [_column(cell) for cell in _cells(line, mark)]) for mark in "|\t,;"]
        heading = next(((mark, own) for mark, own in headings if "name" in own and len({*own} - {""}) > 1), None)
        if heading:
            if heading != (delimiter, columns):  # a table may go on under its heading again
                tables.append([])
            delimiter, columns = heading
        elif columns:
            cells = _cells(line, delimiter)
            if delimiter == "," and columns[-1] == "description" and len(cells) > len(columns):
                cells[len(columns) - 1 :] = [", ".join(cells[len(columns) - 1 :])]
            is_cut = delimiter == "|" and line.startswith("|") and not line.endswith("|")
            if len(cells) == len(columns) and not is_cut:
                tables[-1].append(dict(zip(columns, cells, strict=True)))
            elif delimiter != "|" and (line.startswith("```") or tables[-1]):
                columns = []  # what follows is chatter
    return max(tables, key=len, default=[])


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == "|":
        return [cell.replace("\\|", "/") for cell in re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|"))]
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return []


def _column(heading: str) -> str:
    return next((column for column, own in _HEADINGS.items() if _key(heading) in own), "")


def _themes_in_json(value: Any, group: str) -> Iterator[dict[str, str]]:
    """Yield the themes in some JSON, which may be listed under their groups."""
    if isinstance(value, list):
        for entry in value:
            yield from _themes_in_json(entry, group)
    elif isinstance(value, dict):
        cells = {_column(field): one for field, one in value.items() if isinstance(one, str)}
        if isinstance(value.get("examples"), list):
            cells["examples"] = ";".join(one for one in value["examples"] if isinstance(one, str))
        lists = [
            one for one in value.values() if isinstance(one, list) and any(isinstance(entry, dict) for entry in one)
        ]
        if lists:
            yield from _themes_in_json(lists, cells.get("group") or cells.get("name") or group)
        elif "name" in cells and ("description" in cells or "group" in cells):
            yield {"group": group} | cells


def _plain(cell: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in cell)
    return " ".join(printable.replace("**", "").split()).strip('*_`"“” ')
