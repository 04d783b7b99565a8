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


SURVEY_COLUMNS = ["id", "wave", "region", "uses", "weight", "nps", "liked", "disliked"]


def survey_rows(n_rows=600, waves=("W2", "W10", "W1"), seed=0):
    """A synthetic survey. Parcels are disliked more in the south and in W10, and go with a low score."""
    rng = np.random.default_rng(seed)
    names, rows = list(SUBJECTS), []

    def answer(chances):
        chosen = rng.choice(names, rng.choice([1, 1, 2]), replace=False, p=np.divide(chances, sum(chances)))
        sentences = [about(SUBJECTS[name], 1, rng.integers(1 << 30))[0].capitalize() + "." for name in chosen]
        return rng.choice(["", "n/a"]) if rng.random() < 0.1 else " ".join(sentences), chosen

    for at in range(n_rows):
        wave, region = waves[at % len(waves)], rng.choice(["north", "south", "east"])
        uses = "; ".join(rng.choice(["web", "shop", "phone"], rng.integers(1, 3), replace=False))
        disliked, chosen = answer([1, 1 + 4 * (region == "south") + 5 * (wave == "W10"), 1, 1, 1])
        score = rng.integers(0, 7) if "parcel" in chosen else rng.integers(5, 11)
        rows.append(
            [f"r{at}", wave, region, uses, round(rng.lognormal(0, 0.4), 3), score, answer([1] * 5)[0], disliked]
        )
    return rows


def survey_file(path, **options):
    return write_csv(path, [SURVEY_COLUMNS, *survey_rows(**options)])
