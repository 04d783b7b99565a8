"""How a fit says what it is doing: through the `textshoal` logger, which the command shows."""

import logging
from dataclasses import dataclass

log = logging.getLogger("textshoal")


@dataclass(frozen=True)
class Sweep:
    """One pass over the texts: how many clusters are alive after it, and how many texts it moved."""

    clusters: int
    moved: int


def report_sweep(stage: str, number: int, sweep: Sweep) -> None:
    log.debug("%s, sweep %d: %d texts moved, %d clusters remain", stage, number, sweep.moved, sweep.clusters)
