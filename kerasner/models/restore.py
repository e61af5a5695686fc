"""Keras models rebuilt from a model's parts."""

from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import get_weights, set_weights
from kerasner.network.spec import ModelSpec
from kerasner.network.weights import keras_weights


def build_tagger(parts: ModelSpec) -> TaggerModel:
    """Build the Keras model that has these weights. Compressed ones are expanded."""
    weights, featuriser = keras_weights(parts.weights), parts.featuriser
    shapes = (weights[f"words_{number}/codes"].shape for number in range(len(featuriser.vocabularies)))
    model = TaggerModel(
        architecture=parts.description.architecture,
        labels=parts.description.labels,
        character_types=featuriser.alphabet.types,
        tables=[{"rows": rows, "size": size} for rows, size in shapes],
        least_score=parts.description.least_score,
        categories=featuriser.categories,
    )
    # A file leaves out the weights of a CRF without transitions, which are zeros.
    set_weights(model, get_weights(model) | weights)
    return model
