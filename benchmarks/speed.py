"""Whole processes, beside the first release's on the same files. Run it alone on the machine."""

import gzip
import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from common import command, first_release, print_table, run_sections, seconds


def against_the_first_release(arguments: Any) -> None:
    """Seconds, and how many times as fast today's code is"""
    with tempfile.TemporaryDirectory() as name:
        folder, titles = Path(name), Path(name, "titles.csv")
        with gzip.open(arguments.data / "reddit_titles.csv.gz") as packed, titles.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        times = []
        for at, release in enumerate((first_release(folder), command)):
            run, out = partial(release, NUMBA_CACHE_DIR=str(folder / f"kernels{at}")), folder / f"out{at}"
            own = {"the first demo": seconds(run, "demo", "-o", out)}
            own["a warm demo"] = seconds(run, "demo", "-o", out, repeats=3)
            own["cluster -k 497"] = seconds(run, "cluster", titles, "--text", "text", "-k", 497, "-o", out)
            own["assign"] = seconds(run, "assign", out / "model.shoal", titles, "-o", folder / "assigned")
            times.append(own)
    then, now = times
    print_table(["", "then", "now", "ratio"], [[name, then[name], now[name], then[name] / now[name]] for name in now])


if __name__ == "__main__":
    run_sections(__doc__, [against_the_first_release])
