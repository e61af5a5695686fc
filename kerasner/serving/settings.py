"""The server's settings. Importing this module needs no extra."""

import ipaddress
import re
from dataclasses import dataclass, field

from kerasner.errors import KerasnerError


@dataclass(frozen=True)
class Settings:
    """What one server runs, and whom it answers.

    Attributes:
        model: The model that tags.
        redact_model: The model that redacts.
        host: The address to listen on.
        token: The secret that clients must send as a bearer token, or None to ask for none.
        no_token: Whether the server may listen beyond this machine without a token.
        allowed_hosts: Further names by which clients may reach the server. "*" allows any.
        allowed_origins: Web sites whose pages may call the server, such as "https://example.com". "*" allows any.
        max_bytes: The largest body of a request.
        max_requests: The most requests that each worker holds at once.

    Raises:
        KerasnerError: If the token is unusable, or the server would be open to a network by accident.
    """

    model: str = "en"
    redact_model: str = "pii"
    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    no_token: bool = False
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()
    max_bytes: int = 1_000_000
    max_requests: int = 256

    def __post_init__(self) -> None:
        if self.token is not None and not re.fullmatch("[!-~]+", self.token):
            raise KerasnerError("the token must be ASCII letters, digits or punctuation, with no spaces")
        if self.token and self.no_token:
            raise KerasnerError("--no-token was given, but so was a token, by --token or KERASNER_TOKEN")
        if not (self.token or self.no_token or _is_loopback(self.host)):
            raise KerasnerError(
                f"other machines can reach the address {self.host!r}, so set a token in KERASNER_TOKEN, "
                "or give --no-token to answer anyone"
            )
        for origin in self.allowed_origins:
            if not re.fullmatch(r"\*|[a-z][a-z-]*://[^/\sA-Z]+", origin):
                raise KerasnerError(f"{origin} is not an origin; write one as https://example.com")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
