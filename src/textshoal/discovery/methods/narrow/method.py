"""What the narrow method declares."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

from textshoal.discovery.methods.checks import check_choice, check_integer
from textshoal.discovery.methods.registry import Method, Option
from textshoal.errors import TextshoalError


@dataclass(frozen=True)
class SelectionSettings:
    """None leaves a setting to the paper's rule."""

    j: int | None = None
    a: float | None = None
    b: int | None = None
    model: int = 1
    search: str = "genetic"

    def __post_init__(self) -> None:
        check_choice("The candidate model", self.model, (1, 2, 3))
        check_choice("The search", self.search, ("genetic", "exact"))
        check_integer("J", 0 if self.j is None else self.j, 0)
        check_integer("b", 2 if self.b is None else self.b, 2)
        if self.a is not None and not (isinstance(self.a, Real) and self.a >= 1):
            raise TextshoalError(f"a must be 1 or more, not {self.a!r}; the paper uses 4 to 6.")


def _settings(values: Mapping[str, Any]) -> SelectionSettings:
    return SelectionSettings(
        j=values["narrow_j"],
        a=values["narrow_a"],
        b=values["narrow_b"],
        model=values["narrow_model"],
        search=values["narrow_search"],
    )


OPTIONS = (
    Option("narrow_j", int | None, None, "narrow: a word in more texts than this is frequent."),
    Option("narrow_a", float | None, None, "narrow: a larger value makes fewer word pairs good."),
    Option("narrow_b", int | None, None, "narrow: the size of a group of terms."),
    Option("narrow_model", Literal[1, 2, 3], 1, "narrow: the paper's model for candidate terms."),
    Option("narrow_search", Literal["genetic", "exact"], "genetic", "narrow: how groups of terms are found."),
)
METHODS = [
    Method(
        "narrow",
        f"{__package__}.fit:find_narrow",
        OPTIONS,
        _settings,
        needs_word_order=True,
    )
]
