"""Describing a user's Keras layer as JSON, and making copies of it from that description.

A description that comes from a file is untrusted. It can only name Keras's own layers and classes that the running
program has registered, and nothing in it is executed. A layer that the program itself gave needs no registration.
"""

import json
from typing import Any

import keras

from kerasner.errors import KerasnerError
from kerasner.network.encoders.onnx_conversion import reason_of

_NAME_KEYS = ("name", "keras_history", "input_layers", "output_layers")
"""The entries of a Keras config whose strings are the names of layers."""
_RUNS_OTHER_CODE = ("Lambda", "TFSMLayer", "TorchModuleWrapper", "JaxLayer", "FlaxLayer")

_given: dict[str, Any] = {}
"""The layers that this process was given, by their descriptions."""


def describe_layer(layer: Any) -> str:
    """Describe a layer, and remember it for `rebuild_layer`.

    Args:
        layer: Any Keras layer or model.

    Returns:
        Its Keras config as JSON. The same code always gives the same description, so that a run can resume.

    Raises:
        KerasnerError: If it is no layer, or Keras cannot serialise it.
    """
    if not isinstance(layer, keras.layers.Layer):
        raise KerasnerError(
            f"an encoder is the name of a built-in one, or an instance of a Keras layer, not {layer!r}"
        )
    try:
        description = json.dumps(_with_stable_names(keras.saving.serialize_keras_object(layer), {}))
    except (NotImplementedError, TypeError, ValueError) as error:
        raise KerasnerError(
            f"the encoder {type(layer).__name__} cannot be saved with the run; give it a get_config method "
            f"that returns its constructor's arguments ({reason_of(error)})"
        ) from error
    _given[description] = layer
    return description


def rebuild_layer(description: str) -> Any:
    """Make a new, untrained layer.

    Args:
        description: The result of `describe_layer`, from this process or from a stored run or model.

    Returns:
        The layer.

    Raises:
        KerasnerError: If that needs code which this process does not have.
    """
    given = _given.get(description)
    layers = [] if given is None else given._flatten_layers()
    classes = {keras.saving.get_registered_name(type(layer)): type(layer) for layer in layers}
    try:
        config = json.loads(description, object_hook=_refuse_code if given is None else None)
        with keras.saving.custom_object_scope(classes):
            return keras.saving.deserialize_keras_object(config, safe_mode=given is None)
    except (TypeError, ValueError) as error:
        advice = (
            "Give the layer again in Python, as encoder=layer, or import its class after decorating it with "
            "keras.saving.register_keras_serializable"
            if given is None
            else "Its get_config must return the arguments that its from_config or constructor takes"
        )
        raise KerasnerError(
            f"the custom encoder cannot be rebuilt ({reason_of(error)[:160]}). {advice}"
        ) from error


def given_weights(description: str) -> list[Any]:
    """Give the weights of the layer that has this `description`, if this process was given it already built."""
    given = _given.get(description)
    return given.get_weights() if given is not None and given.built else []


def _refuse_code(entry: dict[str, Any]) -> dict[str, Any]:
    if entry.get("class_name") in _RUNS_OTHER_CODE:
        raise ValueError(f"a stored {entry['class_name']} layer would run code, so it is not loaded")
    return entry


def _with_stable_names(value: Any, names: dict[str, str], is_name: bool = False) -> Any:
    """Number the layers in a config in the order in which they appear, and drop the ids of Python objects.

    Keras makes names up from a global counter, so the same code would otherwise give `dense` once and then `dense_1`.
    """
    if isinstance(value, dict):
        is_policy = "DTypePolicy" in str(value.get("class_name"))  # whose "name" is a type, such as float32
        return {
            key: entry if is_policy else _with_stable_names(entry, names, key in _NAME_KEYS)
            for key, entry in value.items()
            if key != "shared_object_id"
        }
    if isinstance(value, list | tuple):
        return [_with_stable_names(entry, names, is_name) for entry in value]
    return names.setdefault(value, f"layer_{len(names)}") if is_name and isinstance(value, str) else value
