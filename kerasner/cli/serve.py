"""The `serve` command."""

import signal
import sys
from typing import Annotated

from typer import Option

from kerasner.runtime.cores import usable_cores
from kerasner.serving.settings import Settings


def command(
    model: Annotated[str, Option(help="The model that tags: en, an .onnx file or a run folder.")] = "en",
    redact_model: Annotated[str, Option(help="The model that redacts.")] = "pii",
    host: Annotated[str, Option(help="The address to listen on. Others need a token.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The port; 0 for any free one.")] = 8000,
    workers: Annotated[int, Option(min=0, help="Processes to use; 0 for one on each core.")] = 1,
    token: Annotated[
        str | None, Option(envvar="KERASNER_TOKEN", help="The secret that clients must send.")
    ] = None,
    no_token: Annotated[bool, Option("--no-token", help="Answer other machines without a token.")] = False,
    allow_host: Annotated[
        list[str] | None, Option(help="A name by which clients reach the server; repeatable.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, Option(help="A web site whose pages may call the server; repeatable.")
    ] = None,
    max_bytes: Annotated[int, Option(min=1, help="The largest body of a request.")] = Settings.max_bytes,
    max_requests: Annotated[
        int, Option(min=1, help="The most requests that a worker holds at once.")
    ] = Settings.max_requests,
) -> None:
    """Tag, redact and restore over HTTP."""
    settings = Settings(
        model=model,
        redact_model=redact_model,
        host=host,
        token=token,
        no_token=no_token,
        allowed_hosts=tuple(allow_host or ()),
        allowed_origins=tuple(origin.lower().rstrip("/") for origin in allow_origin or ()),
        max_bytes=max_bytes,
        max_requests=max_requests,
    )
    from kerasner.serving.server import serve

    # uvicorn raises the signal again once it has finished the open requests, and that is a clean end.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))
    serve(settings, port, workers or usable_cores())
