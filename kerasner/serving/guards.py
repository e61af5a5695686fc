"""The checks that every request passes before FastAPI sees it."""

import asyncio
import hmac
import re
import traceback

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kerasner.console import say
from kerasner.serving.settings import Settings
from kerasner.serving.shared_calls import SMALL_REQUEST

BODY_SECONDS = 30.0
"""How long a client may take to send the body of a request."""

STATIC_PATH = "/docs/static"
"""Where the documentation page finds its script and styles."""

_PUBLIC_PATHS = ("/", "/health", "/docs", "/openapi.json")
_LARGEST_BODIES_AT_ONCE = 8
_PORT = re.compile(r":[0-9]*\Z")


class Guards:
    """ASGI middleware that refuses foreign, unauthorised and oversized requests, and those for which there is no room.

    A web page in the user's browser can reach a server on 127.0.0.1. It gives itself away by its `Origin` header or,
    if it has pointed its own domain at 127.0.0.1 (DNS rebinding), by its `Host` header.

    Args:
        app: The application to guard.
        settings: The server's settings.
    """

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        names = ("localhost", "127.0.0.1", "::1", settings.host, *settings.allowed_hosts)
        self._hosts = {_host_name(name) for name in names} | {name.lower() for name in names}
        self._open_requests = self._held_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
        try:
            self._check_sender(scope, headers)
            if scope["method"] == "POST":
                await self._admit(scope, headers, receive, send)
            else:
                await self._app(scope, receive, send)
        except HTTPException as error:
            await JSONResponse({"detail": error.detail}, error.status_code, error.headers)(
                scope, receive, send
            )
        except Exception as error:
            # An exception's message may quote the request, so only its type and its place in the code are logged.
            say(f"a request failed with {type(error).__name__}:")
            say("".join(traceback.format_tb(error.__traceback__)))
            await JSONResponse({"detail": "the server failed; see its log"}, 500)(scope, receive, send)

    def _check_sender(self, scope: Scope, headers: dict[bytes, str]) -> None:
        host = headers.get(b"host", "").lower()
        own_address = (scope.get("server") or [None])[0]
        if (name := _host_name(host)) not in self._hosts and name != own_address and "*" not in self._hosts:
            raise HTTPException(403, "this Host is not allowed; start the server with --allow-host NAME")
        origin, allowed = headers.get(b"origin"), self._settings.allowed_origins
        if origin not in (None, f"http://{host}", f"https://{host}", *allowed) and "*" not in allowed:
            raise HTTPException(403, "this Origin is not allowed; start the server with --allow-origin URL")
        token, path = self._settings.token, scope["path"]
        if token and path not in _PUBLIC_PATHS and not path.startswith(f"{STATIC_PATH}/"):
            scheme, _, given = headers.get(b"authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), token.encode()):
                raise HTTPException(
                    401, "send the header 'Authorization: Bearer TOKEN'", {"WWW-Authenticate": "Bearer"}
                )

    async def _admit(self, scope: Scope, headers: dict[bytes, str], receive: Receive, send: Send) -> None:
        """Reserve room for a request, read its body, and pass it on. Large bodies cannot crowd out small ones."""
        limit = self._settings.max_bytes
        size = int(headers.get(b"content-length", limit))
        if size > limit:
            raise self._too_large()
        if not headers.get(b"content-type", "").lower().startswith("application/json"):
            raise HTTPException(415, "send JSON, with the header 'Content-Type: application/json'")
        reserved = size if size > SMALL_REQUEST else 0
        if (
            self._open_requests >= self._settings.max_requests
            or self._held_bytes + reserved > _LARGEST_BODIES_AT_ONCE * limit
        ):
            raise HTTPException(503, "the server is full; try again shortly", {"Retry-After": "1"})
        self._open_requests += 1
        self._held_bytes += reserved
        try:
            waiting = [await self._whole_body(receive)]

            async def replay() -> Message:
                return waiting.pop() if waiting else await receive()

            await self._app(scope, replay, send)
        finally:
            self._open_requests -= 1
            self._held_bytes -= reserved

    async def _whole_body(self, receive: Receive) -> Message:
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                while (message := await receive())["type"] == "http.request":
                    body += message.get("body", b"")
                    if len(body) > self._settings.max_bytes:
                        raise self._too_large()
                    if not message.get("more_body"):
                        return {"type": "http.request", "body": bytes(body)}
        except TimeoutError:
            pass
        raise HTTPException(408, "the request's body did not arrive in time", {"Connection": "close"})

    def _too_large(self) -> HTTPException:
        return HTTPException(
            413, f"a request may have at most {self._settings.max_bytes:,} bytes; see --max-bytes"
        )


def _host_name(host: str) -> str:
    """Give the name or address in a `Host` header, without its port or the brackets of IPv6."""
    return _PORT.sub("", host).strip("[]").lower()
