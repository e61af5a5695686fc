"""Reading `.keras` files of formats 1 and 2, whose models held all their layers directly and had no components.

Keras stores each layer's weights under the name of the first attribute, in alphabetical order, through which it can
reach that layer. To load such a file, a model must show Keras the attributes that it had when the file was written.
"""

from typing import Any

from kerasner.models.base import BaseModel
from kerasner.network.component_layer import ComponentLayer, sublayers_of


class FlatLayout(BaseModel):
    """Makes a model look to Keras's saving code as it did in those formats. It saves in the same layout again."""

    def flat_attributes(self) -> dict[str, Any]:
        """Give the layers that had attributes whose names come before `layers`, by those names."""
        raise NotImplementedError

    def get_config(self) -> dict[str, Any]:
        """Give a config without a format, as those files had."""
        return self.arguments()

    @property
    def layers(self) -> list[Any]:
        """The embedder's layers and then any outside a component, which Keras numbers within each class."""
        others = [layer for layer in sublayers_of(self) if not isinstance(layer, ComponentLayer)]
        return sublayers_of(self.embedder) + others

    def __dir__(self) -> list[str]:
        return [*self.flat_attributes(), "layers"]

    def __getattr__(self, name: str) -> Any:
        if not vars(self).get("built") or name not in (attributes := self.flat_attributes()):
            raise AttributeError(name)
        return attributes[name]
