"""Rebuilding a Keras model from a model file."""

from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import get_weights, set_weights
from kerasner.network.spec import ModelSpec
from kerasner.network.weights import keras_weights


def build_tagger(spec: ModelSpec) -> TaggerModel:
    """Build the Keras model that has the weights of `spec`, with any compression undone."""
    weights, featuriser = keras_weights(spec.weights), spec.featuriser
    shapes = (weights[f"words_{number}/codes"].shape for number in range(len(featuriser.vocabularies)))
    model = TaggerModel(
        architecture=spec.description.architecture,
        labels=spec.description.labels,
        character_types=featuriser.alphabet.types,
        tables=[{"rows": rows, "size": size} for rows, size in shapes],
        least_score=spec.description.least_score,
        categories=featuriser.categories,
    )
    # A file leaves out the weights of a CRF that learns no transitions, which are zeros.
    set_weights(model, get_weights(model) | weights)
    return model
