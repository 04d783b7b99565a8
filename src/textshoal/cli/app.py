"""The textshoal command. The work is imported inside each command, so that --help is quick."""

import gc
import json
import os
import shlex
import signal
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from importlib.resources import as_file, files
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, CycloptsError, Parameter

from textshoal.cli import display
from textshoal.cli.options import Files, Fitting, Labelling, OutputFolder, Reading, Shared
from textshoal.errors import RepliesNeededError, TextshoalError
from textshoal.runtime.processes import spare_processes
from textshoal.runtime.tuning import tune_process
from textshoal.study.requests import STANDARD_INPUT
from textshoal.version import VERSION

USER_ERROR = 2
REPLIES_NEEDED = 3
INTERRUPTED = 130
LARGE_BYTES = 8 << 20

app = App(
    name="textshoal",
    help="Find the themes in short texts: tickets, survey answers, headlines, posts, abstracts.",
    version=VERSION,
    help_format="plaintext",
    default_parameter=Parameter(negative=(), json_list=False, json_dict=False),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
Model = Annotated[Path, Parameter(help="A model.shoal file.")]
_SHARED, _READING, _FITTING, _NO_LABELS = Shared(), Reading(), Fitting(), Labelling()


@app.command(name="app", sort_key=-1)
def serve(
    folder: Annotated[Path, Parameter(help="Where the projects are kept.")] = Path("textshoal-projects"),
    /,
    *,
    port: Annotated[int, Parameter(help="The default is any that is free.", show_default=False)] = 0,
    no_browser: Annotated[bool, Parameter(help="Only print the link.")] = False,
) -> None:
    """Do the whole job in a browser, on this machine alone. Ctrl-C stops it."""
    from textshoal.app import server

    with suppress(KeyboardInterrupt):
        server.serve(folder, port, not no_browser)


@app.command(sort_key=0)
def demo(*, output: OutputFolder = Path("textshoal-demo")) -> None:
    """Cluster a few hundred synthetic support messages."""
    with as_file(files("textshoal.study") / "synthetic_support.csv") as path:
        cluster(str(path), output=output, shared=Shared(text=["message"], date="date", by=["channel"]))


@app.command(sort_key=1)
def cluster(
    *file: Files,
    output: OutputFolder,
    fitting: Fitting = _FITTING,
    labelling: Labelling = _NO_LABELS,
    shared: Shared = _SHARED,
    reading: Reading = _READING,
) -> None:
    """Find the themes in one or more files."""
    with display.progress(shared.quiet), _head_start(file, shared):
        from textshoal.cli.run import cluster_files

        request = shared.request(file, output, reading, labelling)
        request = replace(request, same_themes=[entry.split(",") for entry in fitting.same_themes])
        finished = cluster_files(request, fitting.parameters())
    display.summary(finished, shared.quiet, fitted=True)


@app.command(sort_key=2)
def assign(
    model: Model,
    /,
    *file: Files,
    output: OutputFolder,
    coded: Annotated[
        list[str] | None, Parameter(help="A coded label_sample of these texts: it checks the carried intervals.")
    ] = None,
    shared: Shared = _SHARED,
    reading: Reading = _READING,
) -> None:
    """Put new texts into a saved model's clusters. The model is not changed."""
    with display.progress(shared.quiet), _head_start(file, shared):
        from textshoal.cli.run import assign_files

        finished = assign_files(shared.request(file, output, reading, Labelling(coded=coded or [])), model)
    display.summary(finished, shared.quiet)


@app.command(sort_key=3)
def update(
    model: Model,
    /,
    *file: Files,
    output: OutputFolder,
    min_size: Annotated[int | None, Parameter(help="The fewest texts that found a new cluster; at least 5.")] = None,
    labelling: Labelling = _NO_LABELS,
    shared: Shared = _SHARED,
    reading: Reading = _READING,
) -> None:
    """As assign, but texts that fit nothing may found new clusters, and labels correct it. Writes a new model."""
    with display.progress(shared.quiet), _head_start(file, shared):
        from textshoal.cli.run import update_files

        finished = update_files(shared.request(file, output, reading, labelling), model, min_size)
    display.summary(finished, shared.quiet)


@app.command(sort_key=4)
def edit(
    model: Model,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", help="The file for the edited model.")],
    rename: Annotated[list[str] | None, Parameter(help='ID=NAME, such as 3="Late delivery". May be repeated.')] = None,
    names: Annotated[str | None, Parameter(help="A clusters table whose name column you have edited.")] = None,
    merge: Annotated[
        list[str] | None, Parameter(help="Ids such as 3,7: the first takes in the others. May be repeated.")
    ] = None,
    drop: Annotated[list[str] | None, Parameter(help="An id, or several: their texts get no theme instead.")] = None,
    codeframe: Annotated[
        str | None, Parameter(help="A codeframe table: its names, keywords, groups and new themes are taken.")
    ] = None,
    only: Annotated[
        bool, Parameter(help="The themes become exactly that table's rows. The others' texts are coded again.")
    ] = False,
    split: Annotated[list[str] | None, Parameter(help="ID, or ID=PARTS for more than two. May be repeated.")] = None,
    clusters: Annotated[int | None, Parameter(alias="-k", help="Cut the tree at this number of clusters.")] = None,
    question: Annotated[str | None, Parameter(help="In a survey's model, whose themes to edit.")] = None,
    quiet: Annotated[bool, Parameter(alias="-q")] = False,
) -> None:
    """Take a codeframe, then rename, merge, drop or split a model's clusters, then cut it at another k."""
    with display.progress(quiet):
        from textshoal.cli.editing import edit_model

        finished = edit_model(
            model,
            output,
            names=names,
            renames=rename or [],
            merges=merge or [],
            splits=split or [],
            drops=drop or [],
            codeframe=codeframe,
            only=only,
            k=clusters,
            question=question,
        )
    display.summary(finished, quiet)
    if not quiet:
        display.say(f"For a fresh report and tables: textshoal assign {shlex.quote(str(output))} FILE -o DIR")


@app.command(sort_key=5)
def evaluate(
    file: Files,
    /,
    *,
    truth: Annotated[str, Parameter(help="The column of true labels.")],
    pred: Annotated[str, Parameter(help="The column of clusters.")] = "cluster",
    text: Annotated[
        list[str] | None, Parameter(help="The column of texts, to add intra- and inter-similarity.")
    ] = None,
    as_json: Annotated[bool, Parameter(name="--json", help="Print one JSON object.")] = False,
    reading: Reading = _READING,
) -> None:
    """Score clusters against true labels: ACC, NMI, ARI, purity, GM and FM."""
    with display.progress(quiet=False):
        from textshoal.cli.evaluation import evaluate_file

        measures = evaluate_file(file, truth, pred, text or [], reading.as_options())
    print(json.dumps(measures) if as_json else "\n".join(f"{name:<17}{value:.4f}" for name, value in measures.items()))


def _head_start(names: Sequence[str], shared: Shared) -> AbstractContextManager[Any]:
    """For large files, start the other processes now, so that they import while this one does."""
    n_bytes = sum(os.path.getsize(name) for name in names if os.path.isfile(name))
    if n_bytes < LARGE_BYTES or shared.scheduler:
        return nullcontext()
    return spare_processes(shared.jobs, "textshoal.cli.run")


def run(arguments: list[str]) -> int:
    """The exit status."""
    try:
        app(
            [STANDARD_INPUT if argument == "-" else argument for argument in arguments],
            print_error=False,
            exit_on_error=False,
        )
    except CycloptsError as error:
        display.error(f"{str(error).strip().rstrip('.')}; see --help.")
        return USER_ERROR
    except RepliesNeededError as needed:
        display.say(str(needed))
        return REPLIES_NEEDED
    except TextshoalError as error:
        display.error(str(error))
        return USER_ERROR
    except KeyboardInterrupt:
        display.error("Stopped; earlier results are as they were.")
        return INTERRUPTED
    return 0


def main() -> None:
    # A polite kill, or closing the terminal, cleans up as Ctrl-C does. Under nohup the latter stays ignored.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    tune_process()
    status = run(sys.argv[1:])
    gc.freeze()  # spares a last collection on the way out
    sys.exit(status)
