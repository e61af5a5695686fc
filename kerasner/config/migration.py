"""Reading the settings that an earlier release stored, in a run or a search, so that they keep their meaning."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kerasner.config.settings import Config, RunConfig
from kerasner.files import check_format
from kerasner.network.architecture import Architecture
from kerasner.traits import Case, Trait

FORMAT = 3

_EARLIER_DEFAULTS = {1: (Case.FORMAT_2, Case.FORMAT_1), 2: (Case.FORMAT_2,), FORMAT: ()}
"""For each format, the cases whose values are its defaults. A later one overrides an earlier one."""


def upgraded(kind: type[RunConfig], stored: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """Bring stored settings to today's format.

    Args:
        kind: The class of config that they are for.
        stored: The settings, by name. If they name no format, they are taken to be today's.
        path: The file that they came from, for messages.

    Returns:
        The settings, with the earlier format's value for each one that is missing and has another default today.

    Raises:
        KerasnerError: If their format is newer than this release.
    """
    version = stored.get("format", FORMAT)
    check_format(path, version, FORMAT)
    if version == FORMAT:
        return dict(stored)
    defaults, settings = _defaults_of_format(kind, version), dict(stored)
    if stored.get("init") not in (None, "", "none"):
        decided = kind.names_with(Trait.INHERITED, Trait.UNUSED_IN_FINE_TUNING)
        if stored.get("keep_types"):
            decided |= kind.values_for(Case.ADDING_TYPES).keys()
        defaults = {name: value for name, value in defaults.items() if name not in decided}
        if version == 1:
            # Format 1 accepted settings of the features that the starting model overrode.
            ignored = decided - Architecture.model_fields.keys()
            settings = {name: value for name, value in settings.items() if name not in ignored}
    return defaults | settings | {"format": FORMAT}


def resumed(config: Config, stored: Mapping[str, Any]) -> Config:
    """Let a run or a search go on with the defaults that it began with.

    Args:
        config: The settings that were given to resume it.
        stored: Its own settings, already `upgraded`.

    Returns:
        `config`, with the stored value for each setting that was not given and whose default has ever changed.
    """
    kept = _defaults_of_format(type(config), 1).keys() & stored.keys() - config.model_fields_set
    return config.model_copy(update={name: stored[name] for name in kept})


def _defaults_of_format(kind: type[RunConfig], version: int) -> dict[str, Any]:
    return {
        name: value for case in _EARLIER_DEFAULTS[version] for name, value in kind.values_for(case).items()
    }
