"""An encoder of the user's own: any Keras layer, given as `kerasner.train(data, encoder=layer)`."""

from typing import Annotated, Any

from pydantic import model_validator

from kerasner.network.encoders.base import EncoderSettings
from kerasner.network.encoders.converted import ConvertedEncoder
from kerasner.traits import Trait


class CustomSettings(EncoderSettings):
    """The settings of a user's encoder."""

    encoder_layer: Annotated[str, Trait.DESIGN, Trait.INHERITED] = ""
    """The layer's Keras config, as JSON. It is filled in when `encoder` is given a layer."""

    @model_validator(mode="before")
    @classmethod
    def _describe_layer(cls, values: dict[str, Any]) -> dict[str, Any]:
        if hasattr(values.get("encoder"), "get_config"):
            from kerasner.network.encoders.custom_layer import describe_layer

            return values | {"encoder": "custom", "encoder_layer": describe_layer(values["encoder"])}
        if values.get("encoder") == "custom" and not values.get("encoder_layer"):
            raise ValueError(
                "a custom encoder is a Keras layer; give it as kerasner.train(data, encoder=layer)"
            )
        return values


class CustomEncoder(ConvertedEncoder):
    """Trains a copy of the user's layer, so that the layer itself never changes and can serve many runs."""

    settings: CustomSettings

    def make_network(self) -> Any:
        """Make a new copy of the layer."""
        from kerasner.network.encoders.custom_layer import rebuild_layer

        return rebuild_layer(self.settings.encoder_layer)

    def starting_weights(self) -> list[Any]:
        """Give the weights of the user's layer, if it was built before it was given."""
        from kerasner.network.encoders.custom_layer import given_weights

        return given_weights(self.settings.encoder_layer)
