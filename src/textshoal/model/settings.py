"""A fit's settings, checked."""

from dataclasses import dataclass, replace
from typing import Any

from textshoal.common.progress import warn
from textshoal.common.threads import thread_count
from textshoal.errors import TextshoalError
from textshoal.methods.chain import ChainSettings
from textshoal.methods.term_selection import SelectionSettings
from textshoal.methods.validation import check_choice, check_cluster_count, check_integer, check_priors, generator
from textshoal.text.options import TextOptions

METHODS = ("consensus", "gsdmm", "gsdmm+", "narrow", "guided")
MOST_CLUSTERS = 2000
SAMPLE_TEXTS = 150_000
EMBEDDED_SAMPLE_TEXTS = 50_000
_GSDMM = ChainSettings(beta=0.1, adaptive_init=False, entropy_weights=False, refill=True)


@dataclass(frozen=True)
class Settings:
    method: str
    n_clusters: int | None
    min_size: int
    sample_size: int
    seed: int
    n_jobs: int | None
    keep_texts: bool
    reject_weak: bool
    text: TextOptions
    chain: ChainSettings
    selection: SelectionSettings

    @classmethod
    def of(cls, model: Any, text: TextOptions, *, labelled: bool, embedded: bool) -> "Settings":
        """From the parameters of a `TextClusterer`."""
        check_choice("The method", model.method, METHODS)
        method = "guided" if labelled and model.method == "consensus" else model.method
        if labelled != (method == "guided"):
            raise TextshoalError(
                f"Labels lead only the guided method, not {method}; leave out the labels or the method."
                if labelled
                else "The guided method needs labels for a few rows; give them with `y`."
            )
        if embedded and method not in ("consensus", "guided"):
            raise TextshoalError(
                f"The {method} method counts words only; leave out `embed`, or use the default method."
            )
        n_clusters = check_cluster_count(model.n_clusters, 2**62)
        if (n_clusters or 0) > MOST_CLUSTERS:
            raise TextshoalError(
                f"{n_clusters} clusters were asked for, but the most is {MOST_CLUSTERS}; ask for fewer."
            )
        thread_count(model.n_jobs)
        default_sample = EMBEDDED_SAMPLE_TEXTS if embedded else SAMPLE_TEXTS
        return cls(
            method,
            n_clusters,
            check_integer("`min_size`", model.min_size),
            check_integer("`sample_size`", default_sample if model.sample_size is None else model.sample_size, 100),
            int(generator(model.random_state).integers(2**32)),
            model.n_jobs,
            bool(model.keep_texts),
            bool(model.reject_weak),
            text,
            _chain_settings(model),
            SelectionSettings(model.narrow_j, model.narrow_a, model.narrow_b, model.narrow_model, model.narrow_search),
        )


def _chain_settings(model: Any) -> ChainSettings:
    paper = _GSDMM if model.method == "gsdmm" else ChainSettings()
    beta = paper.beta if model.beta is None else model.beta
    check_priors(model.alpha, beta)
    most, n_iter = check_integer("`max_clusters`", model.max_clusters), check_integer("`n_iter`", model.n_iter)
    return replace(paper, max_clusters=most, alpha=model.alpha, beta=beta, n_iter=n_iter)


def warn_of_unused(settings: Settings) -> None:
    """Options that were set, but belong to another method."""
    unused = []
    if settings.method not in ("gsdmm", "gsdmm+"):
        unused += [name for name, usual in vars(ChainSettings()).items() if getattr(settings.chain, name) != usual]
    if settings.method != "narrow":
        changed = (
            name for name, usual in vars(SelectionSettings()).items() if getattr(settings.selection, name) != usual
        )
        unused += [f"narrow_{name}" for name in changed]
    if unused:
        warn(f"The {settings.method} method ignores `{'`, `'.join(unused)}`; choose the `method` that is meant.")
