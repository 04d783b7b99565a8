"""One question and its answer, from any server that speaks the OpenAI protocol."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from textshoal.errors import TextshoalError

KEY_VARIABLE = "OPENAI_API_KEY"
TIMEOUT = 60.0  # seconds; a model on a laptop's processor can take half of that
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class NoAnswerError(Exception):
    """Its message is our own, since a server's may repeat the key."""


@dataclass(frozen=True)
class Server:
    url: str
    model: str

    @classmethod
    def of(cls, url: Any, model: Any) -> "Server | None":
        if not (url or model):
            return None
        if not (url and model):
            raise TextshoalError("`llm_url` and `llm_model` go together; give both, or neither.")
        try:
            parts = urlsplit(str(url))
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address or not str(url).isprintable():
            raise TextshoalError("`llm_url` must be an address such as http://localhost:11434/v1.")
        if not find_spec("openai"):
            raise TextshoalError('`llm_url` needs the llm extra; in textshoal\'s folder, run pip install ".[llm]".')
        return cls(str(url), str(model))

    @property
    def host(self) -> str:
        """Without any password in the address."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @contextmanager
    def connect(self) -> Iterator[Callable[[str, str], str]]:
        """Gives a function from the instructions and the data to the reply."""
        import openai

        key = os.environ.get(KEY_VARIABLE, "").strip()
        # The texts go to the address that was given: no redirect is followed, and no proxy stands before this machine.
        http = openai.DefaultHttpxClient(
            follow_redirects=False, trust_env=urlsplit(self.url).hostname not in _THIS_MACHINE
        )
        client = openai.OpenAI(
            base_url=self.url, api_key=key or "none", timeout=TIMEOUT, max_retries=0, http_client=http
        )

        def ask(instructions: str, data: str) -> str:
            messages: Any = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
            try:
                reply = client.chat.completions.create(model=self.model, messages=messages).choices[0].message.content
            except openai.APITimeoutError:
                raise NoAnswerError(f"did not answer in {TIMEOUT:.0f} seconds") from None
            except openai.APIConnectionError:
                raise NoAnswerError("could not be reached") from None
            except openai.APIStatusError as error:
                causes = {401: f"refused the key in {KEY_VARIABLE}", 404: "has no such model or path"}
                cause = (causes | {429: "is at its rate limit"}).get(error.status_code, "refused")
                raise NoAnswerError(f"{cause} (status {error.status_code})") from None
            except (openai.OpenAIError, ValueError, TypeError, LookupError, AttributeError):
                return ""  # the client does not check the form of a reply
            return reply if isinstance(reply, str) and not (len(key) >= 8 and key in reply) else ""

        with client:
            yield ask
