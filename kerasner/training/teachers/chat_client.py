"""Asking a server that speaks OpenAI's chat protocol, and no other host."""

import os
import threading
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from kerasner.errors import KerasnerError

_TIMEOUTS = (10, 300)
"""The seconds to wait for a connection, and for an answer."""
_RETRY = Retry(
    total=8,
    connect=2,
    read=2,
    redirect=False,
    status_forcelist=(408, 409, 429, 500, 502, 503, 504, 529),
    allowed_methods=None,
    backoff_factor=0.5,
    backoff_jitter=0.5,
    backoff_max=60,
    raise_on_status=False,
)
_REFUSALS = (400, 413, 422)
"""The statuses by which a server refuses one request, such as a text that is too long, and may still take others."""
_TAKE_OPENAI_KEY = ("api.openai.com", "localhost", "127.0.0.1", "::1")
_OPTIONAL = ("temperature", "max_tokens")
"""Reasoning models refuse these parameters. They are left out once a server has named them in a refusal."""


class UnusableAnswer(Exception):
    """The server refused a request, or its answer was cut off or has the wrong form. The message says which."""


class ChatClient:
    """A connection to a chat model, with timeouts and retries. Any thread may use it.

    Redirects are never followed. A proxy from the environment is used only with HTTPS, where it cannot read the text.
    The API key is `KERASNER_API_KEY`. Without that, `OPENAI_API_KEY` is sent to OpenAI and to this machine only.

    Args:
        url: The address of the API, such as `http://localhost:8080/v1`. A bare host gets `/v1`.
        model: The server's name for the model.

    Attributes:
        url: The address that requests go to.

    Raises:
        KerasnerError: If `url` is not such an address, or the key has characters that no key has.
    """

    def __init__(self, url: str, model: str) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise KerasnerError(
                "the teacher's URL must start with http:// or https://, as http://localhost:8080/v1 does"
            )
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise KerasnerError(
                "the teacher's URL is stored with the run, so it must not have a password or a query; "
                "put the key in the environment variable KERASNER_API_KEY"
            )
        path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
        self.url, self._model = f"{parts.scheme}://{parts.netloc}{path}/chat/completions", model
        fallback = os.environ.get("OPENAI_API_KEY", "") if parts.hostname in _TAKE_OPENAI_KEY else ""
        self._key = (os.environ.get("KERASNER_API_KEY") or fallback).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise KerasnerError(
                "the API key in the environment has a line break or a character outside ASCII"
            )
        self._refused: set[str] = set()
        self._sessions = threading.local()

    def complete(self, instructions: str, text: str, schema: dict[str, Any], **options: float) -> str:
        """Ask for one answer.

        Args:
            instructions: The system message.
            text: The user message.
            schema: The JSON Schema that the answer must follow.
            **options: `temperature` and `max_tokens`.

        Returns:
            The text of the whole answer.

        Raises:
            UnusableAnswer: If the server refused this request, or did not finish the answer.
            KerasnerError: If the server cannot be reached, or still gives an error after the retries.
        """
        options = {name: value for name, value in options.items() if name not in self._refused}
        response = self._post(
            {
                "model": self._model,
                "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": text}],
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": "entities", "strict": True, "schema": schema},
                },
                **options,
            }
        )
        if response.status_code in _REFUSALS:
            if named := {name for name in _OPTIONAL if name in options and name in response.text}:
                self._refused |= named
                return self.complete(instructions, text, schema, **options)
            raise UnusableAnswer(f"the server refused it with {self._described(response)}")
        if response.status_code != 200:
            hint = "; the key is read from KERASNER_API_KEY" if response.status_code in (401, 403) else ""
            hint = "; redirects are not followed, so give the final address" if response.is_redirect else hint
            raise KerasnerError(f"{self.url} answered {self._described(response)}{hint}")
        try:
            choice = response.json()["choices"][0]
            reason, content = choice.get("finish_reason"), choice["message"]["content"]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise UnusableAnswer("the reply was not a chat completion") from None
        if reason not in ("stop", "eos", None):
            raise UnusableAnswer("the answer was cut off")
        if not isinstance(content, str):
            raise UnusableAnswer("the model declined to answer")
        return content

    def _post(self, body: dict[str, Any]) -> requests.Response:
        if not hasattr(self._sessions, "own"):
            self._sessions.own = session = requests.Session()
            session.mount(self.url, HTTPAdapter(max_retries=_RETRY))
            session.trust_env = self.url.startswith("https:")
        try:
            response: requests.Response = self._sessions.own.post(
                self.url, json=body, auth=self._authorised, timeout=_TIMEOUTS, allow_redirects=False
            )
        except requests.RequestException as error:
            cause = getattr(error.args[0], "reason", error) if error.args else error
            raise KerasnerError(f"no answer from {self.url}: {self._without_key(str(cause))}") from None
        return response

    def _authorised(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _described(self, response: requests.Response) -> str:
        return f"{response.status_code}: {' '.join(self._without_key(response.text).split())[:300] or response.reason}"

    def _without_key(self, message: str) -> str:
        """Some servers repeat the key in their errors."""
        return message.replace(self._key, "[the key]") if self._key else message
