"""Lists what programs can rely on. Run at a release, it gives that release's file in data/."""

import inspect
import re
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from synthetic import planted, write_csv

import textshoal
from textshoal import metrics
from textshoal.cli.app import run

RUNS = {
    "plain": ["cluster", "in.csv"],
    "guided": ["cluster", "in.csv", "--labels", "label"],
    "narrow": ["cluster", "in.csv", "--method", "narrow"],
    "several": ["assign", "plain/model.shoal", "in.csv", "in.csv"],
    "multi": ["cluster", "in.csv", "--multi", "--sentiment", "--by", "label", "--draw", "5"],
    "updated": ["update", "guided/model.shoal", "in.csv"],
}


def parameters(function):
    return [
        f"{one.kind.name.lower()} {one.replace(annotation=one.empty)}"
        for one in inspect.signature(function).parameters.values()
    ]


def fitted(estimator, texts, subjects):
    if isinstance(estimator, textshoal.Survey):
        return estimator.fit({"text": texts})
    if isinstance(estimator, textshoal.TextClusterer | textshoal.TextVectorizer | textshoal.TermSelector):
        return estimator.fit(texts)
    return estimator.fit(textshoal.TextVectorizer().fit_transform(texts), subjects)


def public_surface():
    """Lists, of which later releases may only add to the ends, and sorted names. It writes in the current folder."""
    (texts, subjects), ordered, names = planted(12), {}, {"textshoal": textshoal.__all__, "metrics": metrics.__all__}
    for name in textshoal.__all__:
        thing = getattr(textshoal, name)
        if inspect.isfunction(thing) or (inspect.isclass(thing) and not issubclass(thing, Exception)):
            ordered[name] = parameters(thing)
        for member, value in inspect.getmembers(thing, inspect.isfunction) if inspect.isclass(thing) else ():
            if value.__module__.startswith("textshoal") and member[0] != "_":
                ordered[f"{name}.{member}"] = parameters(value)
        if hasattr(thing, "fit"):
            names[name] = [one for one in dir(fitted(thing(), texts, subjects)) if one[-1] == "_" != one[0]]
    ordered |= {f"metrics.{name}": parameters(getattr(metrics, name)) for name in metrics.__all__}
    for command in ("app", "demo", "cluster", "assign", "update", "edit", "evaluate"):
        with redirect_stdout(shown := StringIO()):
            run([command, "--help"])
        names[f"textshoal {command}"] = re.findall(r"(?<=\s)--?[a-z][a-z-]*(?<!-)", shown.getvalue())
    write_csv("in.csv", [("text", "label"), *zip(texts, subjects[:30] + [""] * 30, strict=True)])
    for folder, arguments in RUNS.items():
        run([*arguments, "-q", "-o", folder])
        names[folder] = [path.name for path in Path(folder).iterdir()]
        for path in sorted(Path(folder).glob("*.csv")):
            ordered[path.as_posix()] = path.read_text("utf-8-sig").splitlines()[0].split(",")
    return {"ordered": ordered, "names": {key: sorted(set(own)) for key, own in names.items()}}
