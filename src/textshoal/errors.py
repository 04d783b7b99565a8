"""The package's own error and warning."""

from collections.abc import Sequence
from pathlib import Path


class TextshoalError(ValueError):
    """A mistake that the user can fix. The message is one sentence with the cause and the remedy.

    A parameter is named in backticks, and the command shows its flag instead.
    """


class RepliesNeededError(TextshoalError):
    """Some prompts wait for a language model's replies. Save those beside them, and make the same call again.

    Parameters
    ----------
    message : str
    prompts : list of Path
        The files NAME.prompt.txt that have no NAME.reply.txt yet. It is kept as the attribute `prompts`.

    Examples
    --------
    >>> from textshoal import RepliesNeededError, TextClusterer
    >>> texts = ["I lost my card", "my card was stolen", "the refund is late", "still no refund"]
    >>> try:
    ...     TextClusterer(llm_draft=True, llm_folder="llm").fit(texts)
    ... except RepliesNeededError as needed:
    ...     print(len(needed.prompts))
    1
    """

    def __init__(self, message: str, prompts: Sequence[Path] = ()) -> None:
        super().__init__(message)
        self.prompts = list(prompts)


class TextshoalWarning(UserWarning):
    """The result is usable, but something about it deserves a look."""


def missing_extra(purpose: str, extra: str) -> TextshoalError:
    """The error for a feature whose optional dependencies are not installed."""
    return TextshoalError(
        f'{purpose} needs the "{extra}" extra: run pip install ".[{extra}]" in the folder that holds textshoal.'
    )
