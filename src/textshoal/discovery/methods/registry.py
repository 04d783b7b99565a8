"""What a method declares. Each folder here has a `method.py` with its `METHODS`, which must import nothing heavy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules, resolve_name
from typing import Any

DEFAULT_METHOD = "consensus"
GUIDED_METHOD = "guided"


@dataclass(frozen=True)
class Option:
    """A parameter of `TextClusterer`, and the flag of the same name."""

    name: str
    type: Any
    default: Any
    help: str


@dataclass(frozen=True)
class Method:
    name: str
    fit: str  # "module:function", which takes a `Dataset`, k or None, the settings, a generator and `n_jobs`
    options: tuple[Option, ...] = ()
    settings: Callable[[Mapping[str, Any]], Any] = dict  # checks the options' values, and gives what `fit` takes
    takes_embeddings: bool = False
    needs_labels: bool = False
    needs_word_order: bool = False

    def run(self, *arguments: Any) -> Any:
        return resolve_name(self.fit)(*arguments)


def all_methods() -> dict[str, Method]:
    folders = (folder.name for folder in iter_modules([str(Path(__file__).parent)]) if folder.ispkg)
    return {one.name: one for folder in folders for one in import_module(f"{__package__}.{folder}.method").METHODS}


def all_options() -> dict[str, Option]:
    return {option.name: option for method in all_methods().values() for option in method.options}
