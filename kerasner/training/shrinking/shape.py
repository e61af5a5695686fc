"""The shape that a model will have once it has been made smaller, which is known before it is trained."""

from kerasner.config.settings import TaggerConfig
from kerasner.models.tagger import TaggerModel
from kerasner.training.shrinking.narrowing import narrowing_changes


def in_final_shape(model: TaggerModel, config: TaggerConfig) -> TaggerModel:
    """Give an untrained model that is pruned and narrowed as `config` says, or `model` itself if nothing changes."""
    changes = model.components.encoder.pruned(config.pruned_share) | narrowing_changes(
        model, config.narrow_to
    )
    return model.reshaped(**changes) if changes else model
