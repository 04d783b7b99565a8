"""The evaluate command."""

from typing import Any

from textshoal import metrics
from textshoal.discovery.methods.linear import tfidf
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import note
from textshoal.study.small_tables import read_columns
from textshoal.text.vectorizer import TextVectorizer


def evaluate_file(file: str, truth: str, predicted: str, text: list[str], reading: dict[str, Any]) -> dict[str, float]:
    """Rows with no true label are left out. With text columns, the similarities of their TF-IDF vectors are added."""
    columns = read_columns(file, {"--truth": [truth], "--pred": [predicted], "--text": text}, reading)
    rows = [[cell.strip() for cell in row] for row in zip(*columns, strict=True) if row[0].strip()]
    if not rows:
        raise TextshoalError(f"The column {truth!r} is empty; give --truth a column of true labels.")
    if len(rows) < len(columns[0]):
        note(f"{len(columns[0]) - len(rows)} rows have no true label, and are left out.")
    classes, clusters, *texts = zip(*rows, strict=True)
    measures = metrics.evaluate(classes, clusters)
    if texts:
        vectors = tfidf(TextVectorizer().fit_transform([" | ".join(cells) for cells in zip(*texts, strict=True)]))
        measures["intra_similarity"] = metrics.intra_similarity(vectors, clusters)
        measures["inter_similarity"] = metrics.inter_similarity(vectors, clusters)
    return measures
