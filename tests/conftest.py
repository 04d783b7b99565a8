import csv
import gzip
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright
from serving import ROWS, Server, opened, watched_page
from synthetic import planted, write_csv

from textshoal import SentenceEncoder, TextshoalError
from textshoal.cli.app import run

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# These files cannot even be imported without an extra.
EXTRAS = {
    "test_embedding_models.py": ("onnx", "embed"),
    "test_embeddings.py": ("onnx", "embed"),
    "test_scale.py": ("distributed", "dask"),
}
DATA = Path(os.environ.get("TEXTSHOAL_DATA", Path(__file__).parents[2] / "shared" / "data"))


class ModuleOfAnExtra(pytest.Module):
    def collect(self):
        module, extra = EXTRAS[self.path.name]
        pytest.importorskip(module, reason=f"needs the {extra} extra")
        return super().collect()


def pytest_pycollect_makemodule(module_path, parent):
    return ModuleOfAnExtra.from_parent(parent, path=module_path) if module_path.name in EXTRAS else None


@pytest.fixture(scope="session", autouse=True)
def private_embedding_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEXTSHOAL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def corpus():
    """Gives the named columns of a public corpus."""

    def columns(name, *names):
        if not (DATA / f"{name}.csv.gz").exists():
            pytest.skip(f"needs the corpus {name}.csv.gz; set TEXTSHOAL_DATA to its folder")
        csv.field_size_limit(10**7)
        with gzip.open(DATA / f"{name}.csv.gz", "rt", encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        return [[row[column] for row in rows] for column in names or ("text", "label")]

    return columns


@dataclass
class Run:
    status: int
    out: str
    err: str

    def refuses(self, *words):
        """A user's mistake: status 2, and one line that holds these words."""
        errors = [line for line in self.err.splitlines() if line.startswith("Error: ")]
        return (
            self.status == 2
            and len(errors) == 1
            and self.err.endswith(f"{errors[0]}\n")
            and all(word in errors[0] for word in words)
        )


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs textshoal in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capsys.readouterr()
        return Run(run([str(argument) for argument in arguments]), *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def encoder():
    try:
        SentenceEncoder().encode(["hello"])
    except TextshoalError as error:
        pytest.skip(f"needs the embedding model: {error}")
    return SentenceEncoder()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def survey_csv(tmp_path_factory):
    rows = [["comment", "other", "day", "region", "rating"], *ROWS]
    return write_csv(tmp_path_factory.mktemp("files") / "survey.csv", rows)


@pytest.fixture(scope="session")
def large_csv(tmp_path_factory):
    return write_csv(tmp_path_factory.mktemp("files") / "large.csv", [["comment"], *zip(planted(8000)[0])])


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("app") / "not" / "there") as server:
        yield server


@pytest.fixture
def page(browser, server):
    with watched_page(browser, server) as page:
        yield page


@pytest.fixture
def project(server, survey_csv, page):
    return opened(page, server, server.fitted(survey_csv))
