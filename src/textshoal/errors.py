"""The package's own error and warning."""


class TextshoalError(ValueError):
    """A mistake that the user can fix. The message is one sentence with the cause and the remedy.

    A parameter is named in backticks, and the command shows its flag instead.
    """


class TextshoalWarning(UserWarning):
    """The result is usable, but something about it deserves a look."""


def missing_extra(purpose: str, extra: str) -> TextshoalError:
    """The error for a feature whose optional dependencies are not installed."""
    return TextshoalError(
        f'{purpose} needs the "{extra}" extra: run pip install ".[{extra}]" in the folder that holds textshoal.'
    )
