"""Running the application in uvicorn, in one process or several."""

import socket
from functools import partial

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.supervisors import Multiprocess

from kerasner.console import say
from kerasner.errors import KerasnerError
from kerasner.runtime.tagger import Tagger
from kerasner.serving.app import create_app
from kerasner.serving.settings import Settings

_BACKLOG = 2048
_LARGEST_HEAD = 1 << 19


class _Protocol(HttpToolsProtocol):
    """uvicorn's fast HTTP protocol, with a limit on the headers, which it would otherwise gather without end."""

    _head_size: int | None = None

    def on_message_begin(self) -> None:
        self._head_size = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_size = None
        super().on_headers_complete()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_size is not None and not self.transport.is_closing():
            self._head_size += len(data)
            if self._head_size > _LARGEST_HEAD:
                self.send_400_response("The request's headers are too large.")


def serve(settings: Settings, port: int = 8000, workers: int = 1) -> None:
    """Answer requests until SIGTERM or Ctrl+C, and then finish those that are open.

    Args:
        settings: The server's settings.
        port: The port to listen on, or 0 for any free one. The address is printed to standard error.
        workers: The number of processes, each with its own copy of the models.

    Raises:
        KerasnerError: If a model is not an intact kerasner tagger, or the address cannot be used.
        OSError: If a model cannot be read.
    """
    if workers > 1:  # A bad model should give one message here, and not a traceback in each worker.
        for model in (settings.model, settings.redact_model):
            Tagger.load(model)
    config = uvicorn.Config(
        partial(create_app, settings) if workers > 1 else create_app(settings),
        factory=workers > 1,
        workers=workers,
        http=_Protocol,
        ws="none",
        backlog=_BACKLOG,
        access_log=False,  # A path or a query may hold text.
        log_level="error",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=60,
        timeout_worker_healthcheck=60,
    )
    is_ipv6 = ":" in settings.host
    try:
        listener = socket.create_server(
            (settings.host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET, backlog=_BACKLOG
        )
    except OSError as error:
        raise KerasnerError(f"cannot listen on port {port} of {settings.host}: {error.strerror}") from None
    with listener:
        # Connections inherit this. Without it, the body of an answer may wait for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://{f'[{settings.host}]' if is_ipv6 else settings.host}:{listener.getsockname()[1]}"
        say(f"Listening on {url} with documentation at {url}/docs")
        if workers > 1:
            Multiprocess(config, sockets=[listener]).run()
        else:
            uvicorn.Server(config).run([listener])
