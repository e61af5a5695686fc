"""The server's routes."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from kerasner.errors import KerasnerError
from kerasner.redaction.key import Key
from kerasner.redaction.key_file import FORMAT
from kerasner.redaction.redactor import Redactor
from kerasner.runtime.tagger import Tagger
from kerasner.serving import schemas, work
from kerasner.serving.guards import STATIC_PATH, Guards
from kerasner.serving.settings import Settings
from kerasner.serving.shared_calls import SharedCalls


def create_app(settings: Settings) -> FastAPI:
    """Load the models, and build the application of one worker.

    Args:
        settings: The server's settings.

    Returns:
        The application, with its guards.

    Raises:
        KerasnerError: If a model is not an intact kerasner tagger.
        OSError: If a model cannot be read.
    """
    tagger, finder = Tagger.load(settings.model), Tagger.load(settings.redact_model)
    executor = ThreadPoolExecutor(1)
    tagging = SharedCalls(partial(work.tag, tagger), executor)
    redacting = SharedCalls(partial(work.redact, finder), executor)
    app = _empty_app(settings)
    # The guards check the token. This only tells OpenAPI of it, so that the page of docs can send one.
    protected = [Depends(HTTPBearer(auto_error=False))] if settings.token else []

    @app.post("/tag", response_model=schemas.Tagged | schemas.TaggedMany, dependencies=protected)
    async def tag(body: schemas.TagRequest, request: Request) -> Response:
        """Find the entities in one text or several."""
        options = work.TagOptions(body.recall, tuple(body.types) if body.types else None)
        results = await tagging.run(options, body.documents(), len(await request.body()))
        return _json(f"{{{_members(results, body.text is None)}}}")

    @app.post("/redact", response_model=schemas.Redacted | schemas.RedactedMany, dependencies=protected)
    async def redact(body: schemas.RedactRequest, request: Request) -> Response:
        """Replace personal data by placeholders. The answer holds the key, of which the server keeps no copy."""
        key = body.key.to_key() if body.key else Key()
        options = work.RedactOptions(
            body.recall,
            tuple(body.types) if body.types else None,
            tuple(body.also),
            tuple(body.keep),
            tuple(body.always),
            tuple(body.never),
            body.format,
        )
        items = [(text, key) for text in body.documents()]
        results = await redacting.run(options, items, len(await request.body()))
        stored = json.dumps({"format": FORMAT, "placeholders": dict(key.entries)})
        return _json(f'{{{_members(results, body.text is None)}, "key": {stored}}}')

    @app.post("/restore", response_model=schemas.Restored, dependencies=protected)
    async def restore(body: schemas.RestoreRequest) -> Response:
        """Put the hidden values back in place of their placeholders."""
        return _json(await asyncio.to_thread(work.restore, body, settings.max_bytes))

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Say that the models are loaded and the server answers. This needs no token, and works when it is full."""
        return {"status": "ok"}

    @app.get("/model", dependencies=protected)
    async def model() -> dict[str, Any]:
        """Describe the model that tags, the one that redacts, and the limits on requests."""
        return _described(settings.model, tagger) | {
            "redaction": _described(settings.redact_model, finder)
            | {"hidden": Redactor(finder).tagger.labels},
            "limits": {"bytes": settings.max_bytes, "texts": schemas.MOST_TEXTS},
        }

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return RedirectResponse("docs")

    return app


def _empty_app(settings: Settings) -> FastAPI:
    app = FastAPIOffline(
        title="kerasner",
        version=version("kerasner"),
        redoc_url=None,
        static_url=STATIC_PATH,
        swagger_ui_parameters={"validatorUrl": None},
        responses={"4XX": {"model": schemas.Problem}, 503: {"model": schemas.Problem}},
        exception_handlers={RequestValidationError: _invalid, KerasnerError: _refused},
        # FastAPI's telemetry would record failed validations and the messages of exceptions.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guards, settings)
    if settings.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.allowed_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
            expose_headers=["Retry-After"],
        )
    return app


def _described(name: str, tagger: Tagger) -> dict[str, Any]:
    description = tagger.model.description
    return {
        "name": Path(name).name,
        "labels": tagger.labels,
        "made_by": description.made_by,
        "quantized": description.quantized,
        "architecture": description.architecture,
        "sources": [{"kind": one.kind, "name": one.name, "terms": one.terms} for one in description.sources],
    }


def _members(results: list[str], is_many: bool) -> str:
    """Give the members of the JSON object that answers a request, from those of each of its texts."""
    return '"results": [' + ", ".join(f"{{{one}}}" for one in results) + "]" if is_many else results[0]


def _json(content: str) -> Response:
    return Response(content, headers={"Cache-Control": "no-store"}, media_type="application/json")


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    """Say which fields are wrong. FastAPI's own answer would repeat the input, which clients then tend to log."""
    problems = []
    for problem in error.errors()[:5]:
        field = ".".join(part for part in problem["loc"] if part in schemas.FIELD_NAMES)
        problems.append(f"{field or 'body'}: {problem['msg'].removeprefix('Value error, ')}")
    return JSONResponse({"detail": "; ".join(dict.fromkeys(problems))}, 422)


async def _refused(request: Request, error: KerasnerError) -> Response:
    return JSONResponse({"detail": str(error)}, 422)
