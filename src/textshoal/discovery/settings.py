"""A fit's parameters, as they are given and saved, and its settings, which are those checked."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import numpy as np

from textshoal.discovery.embedder import choose_embedder
from textshoal.discovery.methods.checks import check_choice, check_cluster_count, check_integer
from textshoal.discovery.methods.dataset import generator
from textshoal.discovery.methods.registry import DEFAULT_METHOD, GUIDED_METHOD, Method, all_methods, all_options
from textshoal.errors import TextshoalError
from textshoal.llm import options as llm_options
from textshoal.runtime.progress import warn
from textshoal.runtime.threads import thread_count
from textshoal.text.options import TextOptions

MOST_CLUSTERS = 2000
MOST_EXAMPLES = 100
SAMPLE_TEXTS = 150_000
EMBEDDED_SAMPLE_TEXTS = 50_000
LEAST_SAMPLE_TEXTS = 100
_ANY_NUMBER_OF_TEXTS = 2**62  # settings are checked before the texts are counted
# The parameters of `TextClusterer`.
DEFAULTS: dict[str, Any] = {
    "n_clusters": "auto",
    "method": DEFAULT_METHOD,
    "embed": False,
    "random_state": 0,
    "embed_model": None,
    "min_size": 1,
    "sample_size": None,
    "n_jobs": None,
    "keep_texts": True,
    "reject_weak": False,
    "multi": False,
    "codeframe": None,
    "label_kind": "picked",
    "draw": None,
    "keep_boilerplate": False,
    "examples": 5,
    **llm_options.DEFAULTS,
    "embed_backend": "onnx",
    "count_non_answers": False,
    "missing": None,
    "min_confidence": 0.0,
    "keep_ids": False,
    **asdict(TextOptions()),
    **{name: option.default for name, option in all_options().items()},
}


@dataclass(frozen=True)
class Settings:
    """Settings are a fit's parameters once they have been checked."""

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
    llm: llm_options.LlmOptions
    count_non_answers: bool
    min_confidence: float
    keep_ids: bool

    @property
    def reads_texts_whole(self) -> bool:
        """Say whether a fit sets no boilerplate aside."""
        return self.keep_boilerplate or self.text.pretokenized

    @classmethod
    def of(cls, parameters: Mapping[str, Any], *, labelled: bool, embedded: bool) -> "Settings":
        """Check the parameters of a fit, and return them as settings."""
        method = _method(parameters["method"], labelled, embedded)
        n_clusters = check_cluster_count(parameters["n_clusters"], _ANY_NUMBER_OF_TEXTS)
        if n_clusters is not None and n_clusters > MOST_CLUSTERS:
            raise TextshoalError(
                f"{n_clusters} clusters were asked for, but the most is {MOST_CLUSTERS}; ask for fewer."
            )
        n_examples = check_integer("`examples`", parameters["examples"], 0)
        if n_examples > MOST_EXAMPLES:
            raise TextshoalError(f"`examples` can be at most {MOST_EXAMPLES}; the assignments hold every text.")
        least = parameters["min_confidence"]
        if not (isinstance(least, Real) and 0 <= float(least) <= 1):
            raise TextshoalError(f"`min_confidence` must be a number from 0 to 1, not {least!r}.")
        thread_count(parameters["n_jobs"])  # raises if it is not a valid number
        sample_size = parameters["sample_size"]
        if sample_size is None:
            sample_size = EMBEDDED_SAMPLE_TEXTS if embedded else SAMPLE_TEXTS
        return cls(
            method=method,
            method_settings=method.settings({option.name: parameters[option.name] for option in method.options}),
            n_clusters=n_clusters,
            min_size=check_integer("`min_size`", parameters["min_size"]),
            sample_size=check_integer("`sample_size`", sample_size, LEAST_SAMPLE_TEXTS),
            seed=int(generator(parameters["random_state"]).integers(2**32)),
            n_jobs=parameters["n_jobs"],
            keep_texts=bool(parameters["keep_texts"]),
            reject_weak=bool(parameters["reject_weak"]),
            text=TextOptions.of(parameters),
            multi=bool(parameters["multi"]),
            draw=None if parameters["draw"] is None else check_integer("`draw`", parameters["draw"]),
            keep_boilerplate=bool(parameters["keep_boilerplate"]),
            n_examples=n_examples,
            llm=llm_options.LlmOptions.of(parameters),
            count_non_answers=bool(parameters["count_non_answers"]),
            min_confidence=float(least),
            keep_ids=bool(parameters["keep_ids"]),
        )


def warn_of_unused(parameters: Mapping[str, Any], method: Method) -> None:
    """Warn of any option that was set, but belongs to another method."""
    others = (option for option in all_options().values() if option not in method.options)
    unused = [option.name for option in others if parameters[option.name] != option.default]
    if unused:
        warn(f"The {method.name} method ignores `{'`, `'.join(unused)}`; choose the `method` that is meant.")


def saved_parameters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Return the parameters as a model stores them: only what JSON can hold and what bears on the result."""
    embed = parameters.get("embed")
    model = parameters.get("embed_model")
    seed = parameters.get("random_state")
    stop_words = parameters.get("stop_words")
    model_name = str(model) if model else model  # it may be a path
    return dict(sorted(parameters.items())) | {
        "embed": choose_embedder(embed, model, None, parameters["embed_backend"]) is not None,
        "embed_model": embed if isinstance(embed, str) else model_name,
        "random_state": seed if isinstance(seed, int | np.integer) else None,
        "stop_words": None if stop_words is None else sorted(map(str, stop_words)),
        "missing": codes_in(parameters["missing"]) or None,
        "n_jobs": None,
        "codeframe": None,  # the model holds its themes
        "label_kind": "picked",  # these two are about one input
        "draw": None,
        **llm_options.DEFAULTS,
    }


def codes_in(missing: Any) -> list[str]:
    """Return the codes of the parameter `missing`: a list of them, one alone, or some joined by commas."""
    if missing is None:
        return []
    codes = missing if np.iterable(missing) and not isinstance(missing, str) else str(missing).split(",")
    return [str(code).strip() for code in codes if str(code).strip()]


def _method(name: Any, labelled: bool, embedded: bool) -> Method:
    """Look up the method, and check that it suits the input. With labels, the default becomes the guided one."""
    check_choice("The method", name, tuple(all_methods()))
    method = all_methods()[GUIDED_METHOD if labelled and name == DEFAULT_METHOD else name]
    if labelled and not method.needs_labels:
        raise TextshoalError(f"Labels and codeframes lead only the guided method, not {name}; leave one out.")
    if method.needs_labels and not labelled:
        raise TextshoalError(f"The {name} method needs labels for a few rows; give them with `y`.")
    if embedded and not method.takes_embeddings:
        raise TextshoalError(f"The {name} method counts words only; leave out `embed`, or use the default method.")
    return method
