"""Named-entity recognition on any CPU. Importing this never imports TensorFlow."""

from kerasner.errors import KerasnerError
from kerasner.runtime.tagger import Entity, Tagger

__all__ = ["Entity", "KerasnerError", "Tagger"]
