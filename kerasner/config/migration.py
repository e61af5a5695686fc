"""Settings that an earlier release stored, in a run or a search, as this release would write them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kerasner.config.settings import Config, RunConfig
from kerasner.files import check_format
from kerasner.training.transfer.fine_tuning import UNUSED_IN_FINE_TUNING

FORMAT = 2

AS_IN_FORMAT_1: dict[str, Any] = {
    "dev_unit": "sentence", "transitions": True, "context": False, "compress_vectors": False, "vector_size": 64,
    "vector_megabytes": 12.8, "en_share": 0.25, "narrow_to": 112, "average_weights": False, "anchoring": 0.0,
    "prune": 0.0, "retraining": 0.0,
}  # fmt: skip
"""For each setting that is newer than format 1 or has a new default, the value that does what format 1 did."""

_IGNORED_WITH_INIT = (*UNUSED_IN_FINE_TUNING, "fold_digits", "split_digits", "max_word_length", "transitions")


def upgraded(kind: type[RunConfig], stored: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """Give the settings read from `path` in today's format. Settings that name no format are today's."""
    check_format(path, stored.get("format", FORMAT), FORMAT)
    if stored.get("format") != 1:
        return dict(stored)
    added = {name: value for name, value in AS_IN_FORMAT_1.items() if name in kind.model_fields}
    added |= {"units": 160} if "transitions" in added and not stored.get("init") else {}
    ignored = _IGNORED_WITH_INIT if stored.get("init") else ()
    return {name: value for name, value in (added | dict(stored)).items() if name not in ignored} | {
        "format": FORMAT
    }


def resumed(config: Config, stored: Mapping[str, Any]) -> Config:
    """Keep the `upgraded` values of a run or search that goes on, for the newer settings that nobody gave."""
    kept = (AS_IN_FORMAT_1.keys() | {"units"}) & stored.keys() - config.model_fields_set
    return config.model_copy(update={name: stored[name] for name in kept})
