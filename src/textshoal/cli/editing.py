"""The edit command."""

import re
from collections.abc import Container, Sequence
from pathlib import Path

from textshoal.cli.run import Finished
from textshoal.errors import TextshoalError
from textshoal.outputs.folder import refuse_to_overwrite
from textshoal.study import editing
from textshoal.study.cautions import warn_of_estimates
from textshoal.study.model_file.survey import read_studies, save_studies
from textshoal.study.requests import STANDARD_INPUT
from textshoal.study.runs import rows_to_import
from textshoal.study.small_tables import read_columns
from textshoal.study.studies import Studies
from textshoal.themes import edits
from textshoal.themes.codeframe_reading.reading import read_codeframe
from textshoal.themes.results import Cluster


def edit_model(
    path: Path,
    output: Path,
    *,
    names: str | None,
    renames: Sequence[str],
    merges: Sequence[str],
    splits: Sequence[str],
    drops: Sequence[str],
    codeframe: str | None,
    only: bool,
    k: int | None,
    question: str | None,
) -> Finished:
    """Edit a saved model. Names come first, so that every id in the request is one of the model as it was given."""
    if only and not codeframe:
        raise TextshoalError("--only makes the themes exactly a table's rows; give that table with --codeframe.")
    if not (names or renames or merges or splits or drops or codeframe or k is not None):
        raise TextshoalError(
            "There is nothing to change; give --rename, --names, --codeframe, --merge, --drop, --split or -k."
        )
    model = read_studies(path)
    place = model.place(question)
    study = model.studies[place]
    if output.is_dir():
        raise TextshoalError(f"{output} is a folder; give -o the new model's file name, such as edited.shoal.")
    new_names: dict[int | str, str] = _names_in(names, study.themes) if names else {}
    table = rows_to_import(read_codeframe(codeframe, may_repeat=True), model, place) if codeframe else []
    refuse_to_overwrite(
        [path, *(Path(name) for name in (names, codeframe) if name and name != STANDARD_INPUT)], [output]
    )
    if output.is_file() and output.stat().st_size and not (output.suffix == ".shoal" or _is_model(output)):
        raise TextshoalError(f"{output} is not a model, and would be overwritten; give -o a name such as edited.shoal.")
    for rename in renames:
        cluster, equals, name = rename.partition("=")
        if not equals:
            raise TextshoalError(f'--rename takes ID=NAME, such as 3="Late delivery", not {rename!r}.')
        new_names[_cluster(cluster)] = name.strip()

    if table:
        study = editing.take_codeframe(study, table, only=only)
    study = study.edited(edits.rename, new_names)
    for merge in merges:
        study = study.edited(edits.merge, [_cluster(one) for one in merge.split(",")])
    if drops:
        dropped = [one for entry in drops for one in _clusters(entry, study.codeframe.names.values())]
        study = study.edited(edits.drop, dropped)
    for split in splits:
        study = editing.split(study, *_split(split))
    if k is not None:
        study = editing.cut(study, k)
    warn_of_estimates(study)
    save_studies(output, model.with_study(place, study))
    return Finished(Studies([study], model.questions[place : place + 1], [0]), [output])


def _is_model(path: Path) -> bool:
    try:
        read_studies(path)
    except TextshoalError:
        return False
    return True


def _cluster(text: str) -> int | str:
    """A spreadsheet may write the id 3 as 3.0."""
    number = re.fullmatch(r"(\d{1,18})(?:[.,]0*)?", text.strip())
    return int(number[1]) if number else text.strip()


def _clusters(entry: str, names: Container[str]) -> list[int | str]:
    return [entry] if entry in names and "," in entry else [*map(_cluster, entry.split(","))]


def _split(request: str) -> tuple[int | str, int]:
    cluster, _, parts = request.replace(":", "=").partition("=")
    if parts and not parts.strip().isdecimal():
        raise TextshoalError(f"--split takes ID or ID=PARTS, such as 3=4, not {request!r}.")
    return _cluster(cluster), int(parts or 2)


def _names_in(file: str, clusters: list[Cluster]) -> dict[int | str, str]:
    """An id means another theme in another fit, so a row's keywords must be those of the cluster that it names."""
    columns = read_columns(file, {"--names": ["cluster", "name"]}, {"usual_sheet": "clusters"}, optional="keywords")
    rows = [[cell.strip() for cell in row] for row in zip(*columns, strict=True) if row[0].strip() and row[1].strip()]
    own_words = {one.cluster: set(" ".join(one.keywords).split()) for one in clusters}
    for cluster, _, keywords in rows:
        words, number = set(keywords.replace(",", " ").split()), _cluster(cluster)
        shared = {other: len(words & own) for other, own in own_words.items()}
        if isinstance(number, int) and number in shared and shared[number] < max(*shared.values(), len(words) / 3):
            raise TextshoalError(
                f"{file} seems to come from another fit: its cluster {number} ({keywords[:60]}) is not this model's; "
                "edit the table that came with the model, or delete the keywords column if the ids are right."
            )
    return {_cluster(cluster): name for cluster, name, _ in rows}
