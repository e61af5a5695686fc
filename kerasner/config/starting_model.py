"""What a starting model decides about the settings of a run that fine-tunes it."""

from collections.abc import Mapping
from typing import Any

from kerasner.config.settings import TaggerConfig
from kerasner.errors import KerasnerError
from kerasner.modelfile.model_file import ModelFile
from kerasner.network.architecture import Architecture
from kerasner.traits import Case, Trait


def with_starting_model(config: TaggerConfig) -> TaggerConfig:
    """Complete a config from the model that its `init` names, if any.

    Args:
        config: Valid settings. Those that were not given count as open.

    Returns:
        The settings with the model's network and features, and with the gentler defaults of fine-tuning.

    Raises:
        KerasnerError: If a given setting contradicts the model.
    """
    if not config.init:
        if config.keep_types:
            raise KerasnerError("--keep-types needs --init, the model whose types are kept")
        return config
    unused = TaggerConfig.names_with(Trait.UNUSED_IN_FINE_TUNING)
    fixed = {name: TaggerConfig.model_fields[name].default for name in unused} | _inherited(config.init)
    if config.keep_types:
        fixed |= _widened(fixed, config.added_units) | TaggerConfig.values_for(Case.REQUIRED_FOR_ADDING_TYPES)
    given = config.model_dump(include=config.model_fields_set)
    for name in sorted(fixed.keys() & given.keys()):
        if given[name] not in (fixed[name], ["none"]):
            raise KerasnerError(f"{name} comes from the model given to --init, and cannot be changed")
    defaults = TaggerConfig.values_for(Case.ADDING_TYPES if config.keep_types else Case.FINE_TUNING)
    return TaggerConfig(**defaults | given | fixed)


def _inherited(model: str) -> dict[str, Any]:
    """Give the value of every `Trait.INHERITED` setting. The vectors and lexicons are inside the model."""
    file = ModelFile.read(model)
    network = Architecture(**file.description.architecture).model_dump(
        include=Architecture.names_with(Trait.INHERITED)
    )
    return network | {
        "vectors": [],
        "lexicons": [],
        "max_word_length": file.settings["max_word_length"],
        "split_digits": file.settings["splits_digits"],
        "fold_digits": any(vocabulary["folds_digits"] for vocabulary in file.settings["vocabularies"]),
    }


def _widened(inherited: Mapping[str, Any], added: int) -> dict[str, int]:
    """Give the sizes that grow when units are added for new types."""
    architecture = Architecture(
        **{name: inherited[name] for name in inherited.keys() & Architecture.model_fields}
    )
    components = architecture.components()
    if not (encoder := components.encoder.widened(added)):
        raise KerasnerError(
            f"--keep-types adds units to the encoder, and a {architecture.encoder} encoder cannot take more; "
            "train on labels of all the types instead"
        )
    return components.embedder.widened(added) | encoder
