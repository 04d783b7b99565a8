"""Packed texts behave as the lists that they stand for, in every step that takes a short cut with them."""

import csv
import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textshoal.discovery.encoding import Batch
from textshoal.discovery.messages import as_units, learn_blocks
from textshoal.runtime.workers import Workers
from textshoal.tables.cells import Categorical, Chunk, as_text, escaped
from textshoal.tables.write import render
from textshoal.text.packed import PackedTexts, packed_if_possible
from textshoal.themes.labels import keys_of

TEXTS = st.lists(st.text("ab é😀\0,\"\r\n='-1", max_size=6), max_size=8)
MARKUP = [
    *("{color:red}", "{color}", "!shot.png!", "[~ann]", "[^log.txt]", "[docs|https://a.example]", "h2. ", " | ", "-99"),
    *("2024-01-05 10:30;ann;", "\n", "> earlier words\n", "The parcel came late again. ", "Sent from my phone", "hi"),
]


@given(TEXTS, st.data())
def test_they_read_as_a_list(texts, data):
    packed = PackedTexts.of(texts)
    assert list(packed) == packed[:] == [packed[row] for row in range(-len(texts), 0)] == texts
    assert packed.lengths().tolist() == [len(text) for text in texts]
    assert packed.count_any(b"a\0").tolist() == [text.count("a") + text.count("\0") for text in texts]
    assert packed.start_with_any(b"a=").tolist() == [text[:1] in ("a", "=") for text in texts]
    assert packed.hold_other_than(b"ab").tolist() == [bool(text.strip("ab\0")) for text in texts]
    is_wanted = np.array([data.draw(st.booleans()) for _ in texts], bool)
    assert list(packed.take(is_wanted)) == [text for text, wanted in zip(texts, is_wanted, strict=True) if wanted]
    changes = {row: "é" * row for row in np.flatnonzero(is_wanted).tolist()}
    assert list(packed.with_changes(changes)) == [changes.get(row, text) for row, text in enumerate(texts)]


@given(st.lists(st.text("aA  ßİ\t\xa0\x1c\0~", max_size=6), max_size=8))
def test_their_keys_are_those_of_a_list(texts):
    assert keys_of(PackedTexts.of(texts)).tolist() == keys_of(texts).tolist()


def test_only_sound_strings_are_packed():
    assert isinstance(packed_if_possible(["a", ""]), PackedTexts)
    for cells in (["a", None], ["a", 1], ["half \ud83d"], [b"bytes"]):
        assert packed_if_possible(cells) is cells


@given(st.lists(st.lists(st.sampled_from(MARKUP), max_size=5).map("".join), max_size=8), st.booleans())
def test_their_messages_are_those_of_a_list(texts, has_a_signature):
    if has_a_signature:
        texts = [*texts, *(f"A message on {'xyz' * n} and more\nKind regards from the whole team" for n in range(9))]
    batches = Batch(texts), Batch(PackedTexts.of(texts))
    blocks, of_packed = (learn_blocks(Workers(), [batch], []) for batch in batches)
    assert blocks == of_packed
    assert blocks or not has_a_signature
    units, of_packed = (as_units(batch, blocks=blocks, multi=False).units for batch in batches)
    assert units == list(of_packed)


@given(TEXTS, st.integers(1, 4), st.booleans())
def test_csv_is_written_as_the_csv_module_writes_it(texts, n_columns, escape):
    numbers = np.arange(len(texts)) % 2 - 0.5
    columns = [PackedTexts.of(texts), [text or None for text in texts], Categorical.of(numbers), texts][:n_columns]
    expected = io.StringIO(newline="")
    for row in zip(*columns, strict=True):
        cells = [as_text(cell).replace("\0", "\1") for cell in row]  # some versions of the module refuse a zero
        csv.writer(expected).writerow(escaped(cells) if escape else cells)
    written = render(Chunk(dict(zip("abcd", columns, strict=False)), len(texts)), "csv", escape)
    assert written.decode() == expected.getvalue().replace("\1", "\0")
