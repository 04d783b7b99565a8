"""A fit's parameters, as they are given and saved, and its settings, which are those checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from textshoal.discovery.embedder import choose_embedder
from textshoal.discovery.methods.checks import check_choice, check_cluster_count, check_integer
from textshoal.discovery.methods.dataset import generator
from textshoal.discovery.methods.registry import DEFAULT_METHOD, GUIDED_METHOD, Method, all_methods, all_options
from textshoal.errors import TextshoalError
from textshoal.runtime.progress import warn
from textshoal.runtime.threads import thread_count
from textshoal.text.chat import Server
from textshoal.text.options import TextOptions

MOST_CLUSTERS = 2000
MOST_EXAMPLES = 100
SAMPLE_TEXTS = 150_000
EMBEDDED_SAMPLE_TEXTS = 50_000
# The parameters of `TextClusterer`.
DEFAULTS: dict[str, Any] = {"n_clusters": "auto", "method": DEFAULT_METHOD, "embed": False, "random_state": 0}
DEFAULTS |= {"embed_model": None, "min_size": 1, "sample_size": None, "n_jobs": None}
DEFAULTS |= {"keep_texts": True, "reject_weak": False, "multi": False, "codeframe": None, "label_kind": "picked"}
DEFAULTS |= {"draw": None, "keep_boilerplate": False, "examples": 5, "llm_url": None, "llm_model": None}
DEFAULTS |= {"embed_backend": "onnx", **vars(TextOptions())}
DEFAULTS |= {name: option.default for name, option in all_options().items()}


@dataclass(frozen=True)
class Settings:
    method: Method
    method_settings: Any
    n_clusters: int | None
    min_size: int
    sample_size: int
    seed: int
    n_jobs: int | None
    keep_texts: bool
    reject_weak: bool
    text: TextOptions
    multi: bool
    draw: int | None
    keep_boilerplate: bool
    n_examples: int
    llm: Server | None

    @classmethod
    def of(cls, parameters: Mapping[str, Any], *, labelled: bool, embedded: bool) -> "Settings":
        method, sample_size = _method(parameters["method"], labelled, embedded), parameters["sample_size"]
        n_clusters = check_cluster_count(parameters["n_clusters"], 2**62)
        if (n_clusters or 0) > MOST_CLUSTERS:
            raise TextshoalError(
                f"{n_clusters} clusters were asked for, but the most is {MOST_CLUSTERS}; ask for fewer."
            )
        if check_integer("`examples`", parameters["examples"], 0) > MOST_EXAMPLES:
            raise TextshoalError(f"`examples` can be at most {MOST_EXAMPLES}; the assignments hold every text.")
        thread_count(parameters["n_jobs"])
        usual_sample = EMBEDDED_SAMPLE_TEXTS if embedded else SAMPLE_TEXTS
        return cls(
            method,
            method.settings({option.name: parameters[option.name] for option in method.options}),
            n_clusters,
            check_integer("`min_size`", parameters["min_size"]),
            check_integer("`sample_size`", usual_sample if sample_size is None else sample_size, 100),
            int(generator(parameters["random_state"]).integers(2**32)),
            parameters["n_jobs"],
            bool(parameters["keep_texts"]),
            bool(parameters["reject_weak"]),
            TextOptions.of(parameters),
            bool(parameters["multi"]),
            None if parameters["draw"] is None else check_integer("`draw`", parameters["draw"]),
            bool(parameters["keep_boilerplate"]),
            int(parameters["examples"]),
            Server.of(parameters["llm_url"], parameters["llm_model"]),
        )


def warn_of_unused(parameters: Mapping[str, Any], method: Method) -> None:
    others = (option for option in all_options().values() if option not in method.options)
    if unused := [option.name for option in others if parameters[option.name] != option.default]:
        warn(f"The {method.name} method ignores `{'`, `'.join(unused)}`; choose the `method` that is meant.")


def saved_parameters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Those that JSON can hold and that bear on the result."""
    embed, model, seed, stop_words = map(parameters.get, ("embed", "embed_model", "random_state", "stop_words"))
    return dict(sorted(parameters.items())) | {
        "embed": choose_embedder(embed, model, None, parameters["embed_backend"]) is not None,
        "embed_model": embed if isinstance(embed, str) else model and str(model),
        "random_state": seed if isinstance(seed, int | np.integer) else None,
        "stop_words": None if stop_words is None else sorted(map(str, stop_words)),
        "n_jobs": None,
        "codeframe": None,  # the model holds its themes
        "label_kind": "picked",  # these two are about one input
        "draw": None,
        "llm_url": None,  # texts are sent only when a run is given the address
        "llm_model": None,
    }


def _method(name: Any, labelled: bool, embedded: bool) -> Method:
    check_choice("The method", name, tuple(all_methods()))
    method = all_methods()[GUIDED_METHOD if labelled and name == DEFAULT_METHOD else name]
    if labelled and not method.needs_labels:
        raise TextshoalError(f"Labels and codeframes lead only the guided method, not {name}; leave one out.")
    if method.needs_labels and not labelled:
        raise TextshoalError(f"The {name} method needs labels for a few rows; give them with `y`.")
    if embedded and not method.takes_embeddings:
        raise TextshoalError(f"The {name} method counts words only; leave out `embed`, or use the default method.")
    return method
