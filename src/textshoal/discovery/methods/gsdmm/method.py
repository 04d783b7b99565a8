"""What GSDMM and GSDMM+ declare."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

from textshoal.discovery.methods.checks import check_integer
from textshoal.discovery.methods.registry import Method, Option
from textshoal.errors import TextshoalError


@dataclass(frozen=True)
class ChainSettings:
    """The defaults are those of GSDMM+."""

    max_clusters: int = 500
    alpha: float = 0.1
    beta: float = 0.01
    n_iter: int = 20
    adaptive_init: bool = True
    entropy_weights: bool = True
    refill: bool = False

    def __post_init__(self) -> None:
        check_integer("`max_clusters`", self.max_clusters)
        check_integer("`n_iter`", self.n_iter)
        if not isinstance(self.alpha, Real) or not 0 <= self.alpha <= 1e9:
            raise TextshoalError(f"alpha must be 0 or more (up to 1e9), not {self.alpha!r}; the paper uses 0.1.")
        if not isinstance(self.beta, Real) or not 1e-100 <= self.beta <= 1e9:
            raise TextshoalError(
                f"beta must be above 0 (from 1e-100 to 1e9), not {self.beta!r}, or no text could join a cluster that "
                "lacks one of its words; try 0.1."
            )


def _settings(paper: ChainSettings, values: Mapping[str, Any]) -> ChainSettings:
    return replace(paper, **{**values, "beta": paper.beta if values["beta"] is None else values["beta"]})


OPTIONS = (
    Option("max_clusters", int, 500, "gsdmm, gsdmm+: how many clusters the sampler starts with."),
    Option("alpha", float, 0.1, "gsdmm, gsdmm+: the weight of an empty cluster."),
    Option("beta", float | None, None, "gsdmm (0.1), gsdmm+ (0.01): the weight of a word that a cluster lacks."),
    Option("n_iter", int, 20, "gsdmm, gsdmm+: the number of sweeps."),
)
_PAPERS = {
    "gsdmm": ChainSettings(beta=0.1, adaptive_init=False, entropy_weights=False, refill=True),
    "gsdmm+": ChainSettings(),
}
METHODS = [
    Method(name, f"{__package__}.fit:find_mixture", OPTIONS, partial(_settings, one)) for name, one in _PAPERS.items()
]
