"""A survey's model file: a zip with a header, and a whole model file for each question."""

import io
import json
import zipfile
from pathlib import Path
from typing import IO

from msgspec import Struct, convert

from textshoal.runtime.files import staged
from textshoal.study.model_file.entries import MODEL, MOST_BYTES, MOST_HEADER_BYTES
from textshoal.study.model_file.headers import FORMAT, FORMAT_VERSION
from textshoal.study.model_file.reading import check_format, read_study, reading
from textshoal.study.model_file.writing import write_study
from textshoal.study.studies import Studies


class _Header(Struct):
    questions: list[str]
    frames: list[int]


def save_studies(path: Path, studies: Studies) -> None:
    with staged(path.parent) as staging, (staging / path.name).open("wb") as file:
        write_studies(file, studies)


def write_studies(file: IO[bytes], studies: Studies) -> None:
    if not studies.questions:
        write_study(file, studies.studies[0])
        return
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "questions": studies.questions,
        "frames": studies.frames,
    }
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MODEL), json.dumps(header))
        for place, study in enumerate(studies.studies):
            content = io.BytesIO()
            write_study(content, study)
            archive.writestr(zipfile.ZipInfo(_entry(place)), content.getvalue())


def read_studies(path: Path) -> Studies:
    """Open a model file of any release, with or without questions."""
    with reading(path), zipfile.ZipFile(path) as archive:
        if _entry(0) not in archive.namelist():
            return Studies.of(read_study(path))
        if (
            sum(one.file_size for one in archive.infolist()) > MOST_BYTES
            or archive.getinfo(MODEL).file_size > MOST_HEADER_BYTES
        ):
            raise ValueError("too large for a model")
        fields = json.loads(archive.read(MODEL))
        check_format(fields, path)
        header = convert(fields, _Header)
        is_sound = all(0 <= frame <= at and header.frames[frame] == frame for at, frame in enumerate(header.frames))
        if not (is_sound and len(header.frames) == len(header.questions) > 0):
            raise ValueError("the questions do not match their themes")
        studies = [read_study(path, io.BytesIO(archive.read(_entry(at)))) for at in range(len(header.questions))]
        return Studies(studies, header.questions, header.frames)


def _entry(place: int) -> str:
    return f"questions/{place + 1}.shoal"
