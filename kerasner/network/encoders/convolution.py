"""Dilated convolutions with residual connections (after Strubell et al. 2017), made of stock Keras layers."""

from typing import Annotated, Any

from pydantic import Field, PositiveInt

from kerasner.network.encoders.base import EncoderSettings
from kerasner.network.encoders.converted import ConvertedEncoder
from kerasner.network.fields import Structural


class ConvolutionSettings(EncoderSettings):
    """The settings of the convolutional encoder."""

    dilations: Structural[Annotated[list[PositiveInt], Field(min_length=1)]] = [1, 3]
    """Each of its `layers` is a convolution of width 3 for each of these dilation rates."""


class ConvolutionEncoder(ConvertedEncoder):
    """A token's state depends on `layers * sum(dilations)` tokens on each side of it."""

    settings: ConvolutionSettings

    def make_network(self) -> Any:
        """Make the Keras layer from (batch, steps, features) to (batch, steps, units)."""
        from kerasner.network.encoders.convolution_layer import DilatedConvolutions

        settings = self.settings
        return DilatedConvolutions(settings.units, settings.dilations * settings.layers, settings.dropout)
