"""Synthetic corpora with planted subjects, and small file helpers."""

import csv

import numpy as np

SUBJECTS = {
    "card": "card lost stolen wallet blocked replacement pin bank fraud theft".split(),
    "parcel": "parcel courier delivery late tracking driver depot address shipping package".split(),
    "login": "password login reset locked username account email link expired code".split(),
    "invoice": "invoice billing charge amount tax receipt overcharged price total vat".split(),
    "app": "app crash screen update android freeze install version phone blank".split(),
}
GARDEN = "garden tulip compost shovel seedling greenhouse hedge lawn watering soil".split()


def about(words, count, seed=0):
    rng = np.random.default_rng(seed)
    return [
        f"my {first} and the {' '.join(rest)}" for first, *rest in (rng.permutation(words)[:5] for _ in range(count))
    ]


def planted(count=40, seed=0):
    """Texts on five subjects in mixed order, and their subjects."""
    rows = [
        (text, name)
        for at, (name, words) in enumerate(SUBJECTS.items())
        for text in about(words, count, seed * 10 + at)
    ]
    order = np.random.default_rng(seed).permutation(len(rows))
    return [rows[at][0] for at in order], [rows[at][1] for at in order]


def write_csv(path, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def planted_file(path, count=20, seed=0):
    texts, subjects = planted(count, seed)
    return write_csv(
        path, [("id", "text", "subject"), *zip((f"{at:03}" for at in range(len(texts))), texts, subjects, strict=True)]
    )


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def column(path, name):
    return [row[name] for row in read_csv(path)]
