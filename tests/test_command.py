"""The command as a user meets it."""

import json
import logging
import subprocess
import sys
from pathlib import Path

import pytest
from synthetic import column, planted, planted_file, read_csv, write_csv

from textshoal import TextClusterer


def test_the_demo_finds_its_topics(command):
    assert f"Wrote {Path('demo/report.html')}" in command("demo", "-o", "demo").err
    assert (
        list(read_csv("demo/clusters.csv")[0])[:8]
        == "cluster name size share keywords examples group stability".split()
    )
    measures = json.loads(
        command("evaluate", "demo/assignments.csv", "--truth", "topic", "--text", "message", "--json").out
    )
    assert min(measures[name] for name in ("acc", "nmi", "ari", "gm", "fm")) > 0.9
    assert measures["intra_similarity"] > measures["inter_similarity"]


def test_help_imports_nothing_heavy():
    script = "import sys; from textshoal.cli.app import run; run(['cluster', '--help']); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "--embed" in words
    assert {"numba", "sklearn", "scipy", "numpy"}.isdisjoint(words)


def test_a_first_run_says_that_it_is_compiling(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    script = "import logging, textshoal; logging.basicConfig(level='INFO'); textshoal.TextVectorizer().fit(['card'])"
    first, second = (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr for _ in range(2)
    )
    assert "Compiling" in first
    assert "Compiling" not in second


def test_every_cached_kernel_loads_without_the_compiler():
    script = """
import importlib, pkgutil, sys, textshoal
textshoal.TextVectorizer().fit(["card"])
for module in pkgutil.walk_packages(textshoal.__path__, "textshoal."):
    if ".deck." in module.name or "spss" in module.name:  # these need extras, and have no kernels
        continue
    for kernel in list(vars(importlib.import_module(module.name)).values()):
        if type(kernel).__name__ == "CPUDispatcher" and hasattr(kernel._cache, "_cache_file"):
            for signature, *_ in kernel._cache._cache_file._load_index():
                kernel._cache.load_overload(signature, kernel.targetctx)
print(*sys.modules)
"""
    for _ in range(2):  # the first run may have to compile
        modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numba.np.random.generator_methods" not in modules


def test_the_same_command_gives_the_same_bytes(command):
    for folder, jobs in (("a", 1), ("b", 2)):
        assert command("cluster", planted_file("in.csv"), "-k", 14, "--jobs", jobs, "-o", folder).out == ""
    assert [path.read_bytes() for path in sorted(Path("a").iterdir())] == [
        path.read_bytes() for path in sorted(Path("b").iterdir())
    ]
    assert column("a/assignments.csv", "cluster") == [*map(str, TextClusterer(14).fit(planted(20)[0]).labels_)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nothing.csv"], "no file nothing.csv"),
        (["in.csv", "--text", "body"], "'id', 'text', 'subject'"),
        (["in.csv", "--method", "gsdmm", "--beta", 0], "beta must be above 0"),
        (["in.csv", "-k", 101], "ask for fewer"),
        (["in.csv", "-k", "many"], "whole number"),
        (["in.csv", "--min-df", 99], "vocabulary is empty"),
        (["in.csv", "--method", "magic"], "--method"),
        (["in.csv", "--weight", "subject"], "plain numbers"),
        (["in.csv", "--date", "subject"], "reads as a date"),
        (["in.csv", "--method", "gsdmm", "--embed"], "words only"),
        (["in.csv", "--stop-words", "mine.txt"], "no file mine.txt"),
        ([], "No file was given"),
    ],
)
def test_a_mistake_gets_one_sentence(command, arguments, words):
    planted_file("in.csv")
    assert command("cluster", *arguments, "-o", "out").refuses(words)
    assert not Path("out").exists()


def test_stop_words_and_weights(command):
    write_csv("in.csv", [("text", "n"), ("lost card acme", "3"), ("stolen card", "1,5"), ("late parcels", "")])
    Path("mine.txt").write_text("acme\n")
    command(
        "cluster",
        "in.csv",
        "-k",
        2,
        "--weight",
        "n",
        "--stop-words",
        "mine.txt",
        "--stop-words",
        "parcel,lost",
        "-o",
        "out",
    )
    assert column("out/clusters.csv", "size") == ["4.5", "1"]
    assert column("out/clusters.csv", "keywords") == ["card, stolen", "late"]


def test_control_characters_and_markup_do_not_act_on_the_terminal(command):
    write_csv("in.csv", [["text"], *[["\x1b[2Jwipe [/bold]"]] * 3])
    said = command("cluster", "in.csv", "--pretokenized", "-o", "out").err
    assert "\x1b" not in said
    assert "[/bold]" in said


def test_progress_tells_how_the_fit_goes(command, caplog):
    with caplog.at_level(logging.DEBUG, "textshoal"):
        assert "The fit settled" in command("cluster", planted_file("in.csv"), "--method", "gsdmm+", "-o", "out").err
    assert any("texts moved" in message and "clusters remain" in message for message in caplog.messages)
