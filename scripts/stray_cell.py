"""Shows that a workbook with one stray cell far from its table is read or refused within 5 seconds and 1 GB."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import xlsxwriter

SECONDS, BYTES = 5, 1 << 30
ADDRESS = "AY1048576"


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        with xlsxwriter.Workbook(path := Path(folder, "stray.xlsx")) as workbook:
            sheet = workbook.add_worksheet()
            sheet.write_column(0, 0, ["text", *(f"parcel {number} is late" for number in range(40))])
            sheet.write(ADDRESS, "x")
        command = [sys.executable, "-m", "textshoal", "cluster", str(path), "-o", str(Path(folder, "out"))]
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS, preexec_fn=cap_memory)
        seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
    print(f"{done.stderr}Status {done.returncode}, {seconds:.1f} s, {peak} MB")
    sys.exit(not (done.returncode == 0 or (done.returncode == 2 and ADDRESS in done.stderr)))


if __name__ == "__main__":
    main()
