"""One question and its answer, from any server that speaks the OpenAI protocol."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from textshoal.errors import TextshoalError

KEY_VARIABLE = "OPENAI_API_KEY"
TIMEOUT = 300.0  # seconds; a model on a laptop's processor can take minutes over a batch of texts
RETRIES = 2  # the client's own, after a rate limit, a server's error or silence
Ask = Callable[[str, str], str]  # from the instructions and the data to the reply
_CAUSES = {401: f"refused the key in {KEY_VARIABLE}", 404: "has no such model or path", 429: "is at its rate limit"}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class NoAnswerError(Exception):
    """Its message is our own, since a server's may repeat the key."""

    def __init__(self, message: str, *, is_lasting: bool) -> None:
        super().__init__(message)
        self.is_lasting = is_lasting  # any other request would fail too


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
    def connect(self) -> Iterator[Ask]:
        """Give a function that asks the server one question. Several threads may call it at once."""
        import openai

        key, address = os.environ.get(KEY_VARIABLE, "").strip(), urlsplit(self.url)
        query = dict(parse_qsl(address.query))
        is_azure = "api-version" in query or (address.hostname or "").endswith(".azure.com")
        # The texts go to the address that was given: no redirect is followed, and no proxy stands before this machine.
        http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=address.hostname not in _THIS_MACHINE)
        client = openai.OpenAI(
            base_url=address._replace(query="").geturl().rstrip("/").removesuffix("/chat/completions"),
            api_key=key or "none",
            default_query=query,
            default_headers={"api-key": key} if is_azure else None,
            timeout=TIMEOUT,
            max_retries=RETRIES,
            http_client=http,
        )

        def ask(instructions: str, data: str) -> str:
            messages: Any = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
            try:
                choice = client.chat.completions.create(model=self.model, messages=messages).choices[0]
                reply = _text_of(choice.message.content)
            except openai.APITimeoutError:
                raise NoAnswerError(f"did not answer in {TIMEOUT:.0f} seconds", is_lasting=False) from None
            except openai.APIConnectionError:
                raise NoAnswerError("could not be reached", is_lasting=True) from None
            except openai.APIStatusError as error:
                status = error.status_code
                is_lasting = status in (401, 404) or status < 400
                raise NoAnswerError(
                    f"{_CAUSES.get(status, 'refused')} (status {status})", is_lasting=is_lasting
                ) from None
            except (openai.OpenAIError, ValueError, TypeError, LookupError, AttributeError):
                return ""  # the client does not check the form of a reply
            return "" if len(key) >= 8 and key in reply else reply

        with client:
            yield ask


def _text_of(content: Any) -> str:
    """Return a message's text, which some servers give as a list of parts."""
    if isinstance(content, list):
        parts = [part if isinstance(part, dict) else vars(part) for part in content]
        return "".join(part["text"] for part in parts if part.get("type") == "text")
    return content if isinstance(content, str) else ""
