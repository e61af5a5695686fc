"""What the commands that train have in common."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kerasner.console import print_table

if TYPE_CHECKING:
    from kerasner.training.settings import Config


def config_and_folder(
    kind: "type[Config]",
    output: Path | None,
    *,
    resume: bool,
    preset: str | None,
    file: Path | None,
    assignments: list[str] | None,
    suffix: str = "",
    **options: Any,
) -> "tuple[Config, Path]":
    """A run that resumes needs only its folder: its settings are there."""
    from kerasner.training.settings import build_config

    @cache
    def build(file: Path | None) -> "Config":
        return build_config(kind, preset=preset, file=file, assignments=assignments or (), options=options)

    if output is None:
        config = build(file)
        output = Path("runs", (config.dataset or Path(config.train).stem or "text") + suffix)
    saved = output / "config.toml"
    return build(saved if resume and not (file or preset) and saved.exists() else file), output


def print_rates(heading: str, rows: Mapping[str, Mapping[str, Any]]) -> None:
    print_table(
        [heading, "precision", "recall", "F1", "count"],
        [
            [name, *(f"{100 * r[key]:.2f}" for key in ("precision", "recall", "f1")), r["support"]]
            for name, r in rows.items()
        ],
    )
