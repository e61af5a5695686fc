"""The `kerasner` command. Each command has a module here, imported only when it is needed."""

import importlib
import io
import os
import sys
from pathlib import Path
from typing import Any, NoReturn, get_args, get_type_hints

import typer
from typer.core import TyperCommand

from kerasner.console import say
from kerasner.errors import KerasnerError

# Each module has `command`: a function, or a Typer of subcommands.
COMMANDS = (
    "train", "tag", "redact", "restore", "serve", "suggest", "evaluate", "export", "bench", "data", "lexicon",
    "vectors", "tune", "compare", "distill", "unseen",
)  # fmt: skip
_EXTRAS = {
    "train": (
        "filelock", "gensim", "grpc", "keras", "keras_tuner", "matplotlib", "msgpack",
        "pydantic", "rdflib", "requests", "scipy",
        "seqeval", "tensorflow", "tf2onnx", "tomli_w",
    ),
    "distill": ("torch", "transformers"),
    "serve": ("fastapi", "fastapi_offline", "httptools", "starlette", "uvicorn"),
}  # fmt: skip


class _Command(TyperCommand):
    """A command that refuses a repeated option that takes one file or name, where Typer would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            if given.count(option) > 1 and not option.multiple:
                kind = get_type_hints(self.callback).get(option.name or "")
                if {str, Path} & {kind, *get_args(kind)}:
                    raise KerasnerError(
                        f"{option.opts[0]} takes one value, but was given {given.count(option)}"
                    )
        return super().parse_args(ctx, args)


def build_app(arguments: list[str]) -> typer.Typer:
    """Build the command line.

    Args:
        arguments: The arguments after the program's name. If the first names a command, only that command's module
            is imported, which keeps start-up quick.

    Returns:
        The application, ready to be called.
    """
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback(help="Train a named-entity recogniser, export it to ONNX, tag text, and redact it.")(
        lambda: None
    )
    for name in arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS:
        command = importlib.import_module(f"kerasner.cli.{name}").command
        if isinstance(command, typer.Typer):
            for subcommand in command.registered_commands:
                subcommand.cls = _Command
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=_Command)(command)
    return app


def main() -> None:
    """Run the command line. A mistake that the user can correct prints one line and exits with status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A lone surrogate becomes its escape, which in JSON means the same.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        try:
            build_app(sys.argv[1:])(prog_name="kerasner")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KerasnerError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ModuleNotFoundError as error:
        for extra, modules in _EXTRAS.items():
            if (error.name or "").partition(".")[0] in modules:
                _fail(f"this command needs the '{extra}' extra: pip install 'kerasner[{extra}]'")
        raise


def _fail(message: str) -> NoReturn:
    say(f"error: {message}")
    sys.exit(1)
