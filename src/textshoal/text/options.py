"""The user's text settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from textshoal.errors import TextshoalError
from textshoal.text.analyser import NORMALISATIONS, Analyser
from textshoal.text.language import detect_languages, named_languages
from textshoal.text.tokens import Text, Tokens


@dataclass(frozen=True)
class TextOptions:
    """What the user chose. `analyser` settles what they left open."""

    language: str | None = None
    pretokenized: bool = False
    stop_words: Sequence[str] | None = None
    keep_stop_words: bool = False
    normalise: str = "stem"
    min_df: int | None = None
    min_length: int = 1
    max_length: int | None = None
    mask: bool = False

    @classmethod
    def of(cls, parameters: Mapping[str, Any], texts: Sequence[Text] = ()) -> "TextOptions":
        """From an estimator's parameters of the same names. Token lists among `texts` imply `pretokenized`."""
        values = {name: parameters[name] for name in cls.__dataclass_fields__ if name in parameters}
        values["pretokenized"] = bool(values.get("pretokenized")) or list in map(type, texts)
        return cls(**values)

    def __post_init__(self) -> None:
        if self.normalise not in NORMALISATIONS:
            raise TextshoalError(f"normalise must be one of {', '.join(NORMALISATIONS)}, not {self.normalise!r}.")
        if isinstance(self.stop_words, str):
            raise TextshoalError("stop_words must be a list of words; the language's own are set aside already.")
        for name in ("min_df", "min_length", "max_length"):
            value = getattr(self, name)
            if value is not None and (not isinstance(value, Integral) or int(value) < 1):
                raise TextshoalError(f"`{name}` must be a whole number of at least 1, not {value!r}.")
        if self.language and not isinstance(self.language, str):
            raise TextshoalError(f'language must be a string such as "de" or "en,fr", not {self.language!r}.')
        if self.language:
            named_languages(self.language)

    def analyser(self, tokens: Tokens) -> Analyser:
        if self.language:
            languages = named_languages(self.language)
        else:
            languages = [] if self.pretokenized or not len(tokens) else detect_languages(tokens)
        function_words = [] if self.pretokenized or self.keep_stop_words else Analyser.function_words_of(languages)
        own = sorted(map(str, self.stop_words or ()))
        lengths = (int(self.min_length), self.max_length and int(self.max_length))
        return Analyser(languages, self.pretokenized, self.normalise, function_words, own, *lengths, bool(self.mask))


def no_words_error() -> TextshoalError:
    return TextshoalError(
        "The vocabulary is empty: the texts hold only blanks, non-answers, stop words or words that are too rare; "
        "check the text column, or lower `min_df`."
    )
