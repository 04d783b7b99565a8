"""Streaming on one machine, and a real Dask cluster on loopback."""

import logging
import os
import socket
from pathlib import Path

import dask
import dask.bag
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from synthetic import GARDEN, about, column, planted, planted_file, read_csv, write_csv

import textshoal
from textshoal import TextClusterer, load
from textshoal.metrics import accuracy, nmi
from textshoal.runtime import dask_cluster

TEXTS, TRUTH = planted(400)
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}


@pytest.mark.parametrize("method", ["consensus", "gsdmm", "gsdmm+"])
def test_a_streamed_and_sampled_fit_assigns_every_row(command, monkeypatch, method):
    monkeypatch.setattr("textshoal.tables.cells.PART_ROWS", 250)
    said = command(
        "cluster",
        planted_file("in.csv", 400),
        "--method",
        method,
        "-k",
        5,
        "--sample-size",
        300,
        "--jobs",
        2,
        "-o",
        "out",
    ).err
    labels = [*map(int, column("out/assignments.csv", "cluster"))]
    assert "found in a sample" in said
    assert column("out/assignments.csv", "text") == TEXTS
    assert accuracy(TRUTH, labels) == 1
    assert load("out/model.shoal").predict(TEXTS).tolist() == labels
    assert column("out/clusters.csv", "size") == ["400"] * 5
    write_csv("new.csv", [["text"], *([text] for text in TEXTS[:600] + about(GARDEN, 30))])
    assert "New clusters: 1" in command("update", "out/model.shoal", "new.csv", "-o", "next").err


@pytest.fixture(scope="module")
def client():
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "5s"}),  # so long, the others try a killed worker
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster,
        Client(cluster) as client,
    ):
        yield client


def partitioned(texts):
    Path("parts").mkdir()
    for number, rows in enumerate(np.array_split(np.arange(len(texts)), 4)):
        write_csv(f"parts/{number}.csv", [("id", "text"), *((row, texts[row]) for row in rows)])
    return "parts"


def output_rows():
    return [row for path in sorted(Path("out/assignments").iterdir()) for row in read_csv(path)]


@pytest.mark.parametrize("method", ["consensus", "gsdmm", "gsdmm+"])
def test_workers_match_one_machine(command, client, corpus, method):
    texts, truth = corpus("news_t")
    options = ("-k", 152, "--method", method, "--pretokenized", "--sample-size", 8000)
    assert (
        command("cluster", partitioned(texts), *options, "--scheduler", client.scheduler.address, "-o", "out").status
        == 0
    )
    rows = output_rows()
    assert [int(row["id"]) for row in rows] == list(range(len(texts)))
    alone = TextClusterer(152, method, pretokenized=True, sample_size=8000).fit(texts).labels_
    assert [int(row["cluster"]) for row in rows] == alone.tolist()
    assert nmi(truth, alone) > 0.85
    assert load("out/model.shoal").predict(texts).tolist() == [int(row["cluster"]) for row in rows]


def test_a_folder_of_the_users_is_not_replaced(command, client):
    Path("assignments").mkdir()
    planted_file("assignments/homework.csv")
    assert command("cluster", planted_file("in.csv"), "--scheduler", client.scheduler.address, "-o", ".").refuses(
        "not earlier"
    )


def test_a_dask_collection_from_python(client):
    model = TextClusterer(5).fit(dask.bag.from_sequence(TEXTS, npartitions=3))
    assert accuracy(TRUTH, model.labels_) == 1
    assert (model.predict(dask.bag.from_sequence(TEXTS, npartitions=2)) == model.labels_).all()


def test_the_job_survives_a_killed_worker(command, client, monkeypatch):
    gather, killed = dask_cluster.DaskWorkers.gather, []

    def kill_then_gather(self, *arguments, **shared):
        if killed:
            return gather(self, *arguments, **shared)
        address = max(self.client.has_what().items(), key=lambda item: len(item[1]))[0]
        killed.append(psutil.Process(client.run(lambda: psutil.Process().pid, workers=[address])[address]))
        killed[0].kill()
        return gather(self, *arguments, **shared)

    monkeypatch.setattr(dask_cluster.DaskWorkers, "gather", kill_then_gather)
    assert command("cluster", partitioned(TEXTS), "--scheduler", client.scheduler.address, "-o", "out").status == 0
    assert not killed[0].is_running()
    assert [row["text"] for row in output_rows()] == TEXTS
    assert accuracy(TRUTH, [row["cluster"] for row in output_rows()]) == 1


def test_an_unreachable_scheduler(command, monkeypatch):
    monkeypatch.setattr(dask_cluster, "CONNECT_SECONDS", 1)
    with socket.socket() as reserved:  # bound but not listening, so nothing else can answer there
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert command("cluster", planted_file("in.csv"), "--scheduler", address, "-o", "out").refuses(
            "No Dask scheduler"
        )


def test_what_a_worker_says_reaches_the_user(command, client):
    Path("in.csv").write_text("Survey of 2025\n\nid,text\n1,lost card\n2,late parcel,again\n3,no refund\n")
    said = command("cluster", "in.csv", "--scheduler", client.scheduler.address, "-o", "out").err
    assert said.count("Warning: Some rows of in.csv have more cells") == said.count("skipped as a title") == 1


def test_workers_with_another_version_are_refused(command, client, monkeypatch):
    monkeypatch.setattr(dask_cluster, "VERSION", "99")
    run = command("cluster", planted_file("in.csv"), "--scheduler", client.scheduler.address, "-o", "out")
    assert run.refuses(f"has textshoal {textshoal.__version__}", "99")


def test_a_folder_that_workers_cannot_see_is_refused(client, tmp_path):
    workers = dask_cluster.DaskWorkers(client)
    workers.check_can_write(tmp_path)
    with pytest.raises(textshoal.TextshoalError, match="cannot see or write"):
        workers.check_can_write(tmp_path / "elsewhere" / "out")


def test_a_part_that_kills_its_workers_gives_one_sentence():
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(n_workers=1, **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as client,
        pytest.raises(textshoal.TextshoalError, match="killed every worker"),
    ):
        dask_cluster.DaskWorkers(client).call(os._exit, 1)
