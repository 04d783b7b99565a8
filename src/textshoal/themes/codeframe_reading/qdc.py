"""Codebooks of the REFI-QDA standard, which NVivo, MAXQDA, ATLAS.ti and others exchange as .qdc files."""

from xml.etree import ElementTree

from textshoal.errors import TextshoalError
from textshoal.tables.sources import Source
from textshoal.tables.streams import open_bytes
from textshoal.themes.codeframe_reading.headings import Row

MOST_BYTES = 20 << 20
START_BYTES = 4096


def is_codebook(source: Source) -> bool:
    if source.path.is_dir():
        return False
    with open_bytes(source.path, source.name) as file:
        start = file.read(START_BYTES).replace(b"\0", b"")
    return source.suffix == ".qdc" or (b"urn:QDA-XML:codebook" in start and b"<" in start[:8])


def read_codebook(source: Source) -> list[Row]:
    """Read the codes that have none below them as themes, each in the group of its topmost code."""
    with open_bytes(source.path, source.name) as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise TextshoalError(f"{source.name} is over {MOST_BYTES >> 20} MB, which is the limit for a codebook.")
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise TextshoalError(f"{source.name} is not a readable REFI-QDA codebook; export it again.") from error
    rows = []
    for top in root.iterfind(".//{*}Codes/{*}Code"):
        below = list(top.iterfind(".//{*}Code"))
        for code in below or [top]:
            if code.find("{*}Code") is None:
                group = top.get("name", "") if below else ""
                description = (code.findtext("{*}Description") or "").strip()
                rows.append({"name": code.get("name", ""), "description": description, "group": group})
    return rows
