"""Feeds damaged input to the parsers. Anything but a result or a TextshoalError is a finding, and is printed.

python scripts/fuzz.py [--seconds 180] [--seed 0] [PARSER ...]
"""

import argparse
import datetime
import io
import json
import random
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import xlsxwriter

from textshoal import TextshoalError, load
from textshoal.findings.segmentation import Segmentation
from textshoal.study.given_labels import Answers, Given, spellings
from textshoal.tables import dates, ratings
from textshoal.tables.cells import Chunk, as_strings, column_names, escaped, unescaped
from textshoal.tables.columns import fields_of, guess_text_column, texts_of, weights_of
from textshoal.tables.read import ReadOptions, read_sources
from textshoal.tables.sources import Source
from textshoal.tables.workbook import write_workbook
from textshoal.tables.write import render
from textshoal.text.markup import readable
from textshoal.themes.codeframe_reading.headings import ALL_HEADINGS
from textshoal.themes.codeframe_reading.reading import read_codeframe
from textshoal.themes.definitions import Definition

MODELS = sorted((Path(__file__).parents[1] / "tests" / "data").glob("*.shoal"))
WORDS = """, ; | " "" ' = - + : . / ? 0 1 12 31 99 1900 2025 9999 1e999 nan 1.5 text id Response V1 sep=; T Z PM Mar de
é ß İ 年 月 ٣ ² 😀 _x000D_ <r> </r> { } [ ] null {"ImportId" Start Date Q1 Q2 #tag (NET) Other agree very abr
1,200 {color} !a.png! next results""".split()
CODEBOOK = b"""<CodeBook xmlns="urn:QDA-XML:codebook:1:0"><Codes><Code name="Cost"><Code name="Fees">
<Description>Charges</Description></Code></Code><Code name="Staff"/></Codes></CodeBook>"""
PIECES = [*WORDS, " ", " ", "\t", "\n", "\n", "\r", "\r\n", "\0", "\ufeff", "\u2028", "9" * 30, "late parcel"]
SCALARS = [None, True, 0, -1, 2**70, 1.5, 1e308, float("nan"), float("inf"), "", "\ud800"]
TYPED = [Decimal("1.10"), Decimal("NaN"), b"\xff", datetime.date.min, datetime.datetime.max, datetime.timedelta(-1, 5)]


def text(rng: random.Random, most: int = 8) -> str:
    return "".join(rng.choices(PIECES, k=rng.randint(0, most)))


def value(rng: random.Random, depth: int = 3) -> Any:
    kind = rng.randrange(4 if depth else 2)
    if kind < 2:
        return text(rng) if kind else rng.choice(SCALARS)
    items = [value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    return items if kind == 2 else {rng.choice(["text", "0", "1", "columns", "data", "", "a.b"]): one for one in items}


def damaged(rng: random.Random, data: bytes) -> bytes:
    for _ in range(rng.randint(0, 3)):
        at = rng.randint(0, len(data))
        data = data[:at] + text(rng, 2).encode() + data[at + rng.randint(0, 6) :]
    return data


def read(path: Path, content: bytes, **options: Any) -> None:
    path.write_bytes(content)
    for _, chunk in read_sources([Source(path, path.name)], ReadOptions(**options)):
        assert all(len(cells) == chunk.n_rows for cells in [*chunk.columns.values(), chunk.numbers])
        assert len(texts_of(chunk, fields_of(chunk).values())) == chunk.n_rows or not chunk.columns
        render(chunk, "csv", True), render(chunk, "jsonl", True), guess_text_column(chunk, path.name, [])


def header(rng: random.Random, folder: Path) -> None:
    delimiter, width = rng.choice(",;\t"), rng.randint(1, 4)
    rows = ([text(rng, 2) for _ in range(width + rng.randint(-1, 1))] for _ in range(rng.randint(0, 9)))
    content = "\n".join(map(delimiter.join, rows)).encode(rng.choice(["utf-8", "utf-8", "utf-16"]))
    options = {"header_row": rng.choice([None, None, None, 0, 2]), "wanted": rng.choice([(), ["text"]])}
    read(folder / rng.choice(["in.csv", "in.txt", "in"]), content, quotes=rng.random() < 0.9, **options)


def date_cells(rng: random.Random, folder: Path) -> None:
    cells = [rng.choice([text(rng), text(rng), rng.choice(SCALARS + TYPED), rng.randrange(10**14)]) for _ in range(3)]
    assert dates.DateReading(rng.choice(dates.ORDERS), is_swapped=rng.random() < 0.5).days(cells).min() >= 0
    dates.are_dates([cell or "x" for cell in as_strings(cells)])
    dates.settle_dates(dates.count_dates(cells), "date", None)


def score_cells(rng: random.Random, folder: Path) -> None:
    cells = [rng.choice([text(rng, 3), rng.choice(SCALARS + TYPED), rng.randint(-9, 99)]) for _ in range(6)]
    scale = ratings.settle_scale(ratings.count_scores(cells), "score", rng.choice([[], [text(rng, 1)]]))
    assert not np.isinf(scale.scores(cells)).any()


def lists(rng: random.Random, folder: Path) -> None:
    cells = [rng.choice([text(rng), json.dumps(value(rng)), repr(value(rng))]) for _ in range(5)]
    segments = Segmentation.of(np.array(cells, object), np.ones(5))
    assert segments.members.sum(axis=1).min() >= 1
    assert isinstance(readable(cells[0]), str)
    known = spellings([Definition(text(rng, 2), code=text(rng, 1))])
    Answers.of({row: Given((cell,), False) for row, cell in enumerate(cells)}, rng.random() < 0.5, known)


def codeframes(rng: random.Random, folder: Path) -> None:
    width = rng.randint(1, 4)
    rows = [rng.choices([*ALL_HEADINGS, ""], k=width)] if rng.random() < 0.7 else []
    rows += [[text(rng, 2) for _ in range(width)] for _ in range(rng.randint(0, 7))]
    content = "\n".join(map("\t".join, rows)).encode()
    if rng.random() < 0.2:
        content = damaged(rng, CODEBOOK)
    (path := folder / rng.choice(["in.csv", "in.txt"])).write_bytes(content)
    assert all(row.name for row in read_codeframe(path, may_repeat=rng.random() < 0.5))


def zips(rng: random.Random, folder: Path) -> None:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", rng.choice([0, 8, 12, 14])) as archive:
        for name in {rng.choice(["a.csv", "b/c.json", "d.xlsx", "e.txt", "x" + text(rng, 2)]) for _ in range(2)}:
            archive.writestr(name, text(rng, 30))
    read(folder / rng.choice(["in.zip", "in"]), damaged(rng, packed.getvalue()))


def cells(rng: random.Random, folder: Path) -> None:
    column = [rng.choice([value(rng), rng.choice(TYPED)]) for _ in range(3)]
    assert unescaped(escaped(as_strings(column))) == as_strings(column)
    assert len(set(column_names(column * 2))) == 6
    chunk = Chunk({"a": column}, 3)
    render(chunk, rng.choice(["csv", "jsonl", "parquet"]), True)
    if rng.random() < 0.05:
        write_workbook(folder / "out.xlsx", {"assignments": [chunk]})
    weights_of(chunk, "a")


def records(rng: random.Random, folder: Path) -> None:
    content = "\n".join(json.dumps(value(rng, 4)) for _ in range(rng.choice([1, 1, 3]))).encode()
    read(folder / rng.choice(["in.json", "in.jsonl"]), damaged(rng, content) if rng.random() < 0.3 else content)


def repacked(rng: random.Random, content: bytes, change: Callable[[str, bytes], bytes]) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
        chosen = rng.choice(
            [name for name in old.namelist() for _ in range(1 + 9 * ("sheet1" in name or "json" in name))]
        )
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)) if name == chosen else old.read(name))
    return damaged(rng, packed.getvalue()) if rng.random() < 0.1 else packed.getvalue()


def workbooks(rng: random.Random, folder: Path) -> None:
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for row in range(4):
            sheet.write_row(
                row,
                0,
                [text(rng), rng.random() * 10 ** rng.randint(0, 20)],
                book.add_format({"num_format": rng.choice([0, 14, 46])}),
            )
    changed = repacked(rng, content.getvalue(), lambda _, data: damaged(rng, data))
    read(folder / "in.xlsx", changed, keep_formats=rng.random() < 0.5)


def changed_json(rng: random.Random, node: Any) -> Any:
    if not node or not isinstance(node, dict | list) or rng.random() < 0.15:
        return value(rng, 2)
    key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
    node[key] = changed_json(rng, node[key])
    return node


def model(rng: random.Random, folder: Path) -> None:
    def change(name: str, data: bytes) -> bytes:
        if name.endswith(".json"):
            return json.dumps(changed_json(rng, json.loads(data))).encode()
        if name.endswith(".shoal"):  # one question of a survey
            return repacked(rng, data, change)
        array = np.load(io.BytesIO(data))
        with_entry = np.where(
            np.arange(array.size).reshape(array.shape) == rng.randint(0, array.size), rng.choice([-9, 0, 10**9]), array
        )
        options = [
            array[1:],
            array[::-1],
            array[None],
            array * 0,
            -array,
            array.astype(rng.choice("bBfd")),
            with_entry.astype(array.dtype),
        ]
        np.save(saved := io.BytesIO(), rng.choice(options))
        return saved.getvalue()

    (path := folder / "in.shoal").write_bytes(repacked(rng, rng.choice(MODELS).read_bytes(), change))
    opened = load(path)
    opened.assign(["my parcel is late", "zzz", ""])
    opened.cut(2).save(folder / "out.shoal")


PARSERS = {
    "header": header,
    "dates": date_cells,
    "scores": score_cells,
    "lists": lists,
    "codeframes": codeframes,
    "zips": zips,
    "cells": cells,
    "records": records,
    "workbooks": workbooks,
    "model": model,
}


def fuzz(name: str, seconds: float, seed: int) -> int:
    """The number of distinct findings. Case n is repeated by `--seed n --seconds 0`."""
    places, end, case = set(), time.monotonic() + seconds, seed
    with tempfile.TemporaryDirectory() as folder:
        while case == seed or time.monotonic() < end:
            try:
                PARSERS[name](random.Random(case), Path(folder))
            except TextshoalError:
                pass
            except KeyboardInterrupt:
                raise
            except BaseException as error:  # a panic in a Rust library is no Exception
                frames = traceback.extract_tb(error.__traceback__)
                frame = [one for one in frames if "textshoal" in one.filename or one.filename == __file__][-1]
                if (place := f"{Path(frame.filename).name}:{frame.lineno} {type(error).__name__}") not in places:
                    places.add(place)
                    print(f"{name}, seed {case}: {place}: {ascii(str(error))[:120]}", flush=True)
            case += 1
    print(f"{name}: {case - seed:,} cases, {len(places)} findings", flush=True)
    return len(places)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*", default=list(PARSERS), help=", ".join(PARSERS))
    parser.add_argument("--seconds", type=float, default=180, help="for each parser")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    sys.exit(sum(fuzz(name, arguments.seconds, arguments.seed) for name in arguments.parsers) > 0)
