"""Encoders read a sentence's vectors, and give each token a state that depends on its neighbours.

To add a kind, write a module with its `Encoder` and any settings of its own, and list both here.
"""

from collections.abc import Callable
from typing import Literal

from kerasner.network.encoders.base import Encoder
from kerasner.network.encoders.bilstm import BiLSTMEncoder, SeparateLSTMEncoder
from kerasner.network.encoders.convolution import ConvolutionEncoder, ConvolutionSettings
from kerasner.network.encoders.custom import CustomEncoder, CustomSettings
from kerasner.network.encoders.gru import GRUEncoder
from kerasner.network.encoders.window import WindowEncoder, WindowSettings
from kerasner.network.fields import Structural


class EncoderChoice(CustomSettings, ConvolutionSettings, WindowSettings):
    """The kind of encoder, with the settings of every kind."""

    encoder: Structural[Literal["bilstm", "separate", "window", "gru", "convolution", "custom"]] = "bilstm"


ENCODERS: dict[str, Callable[[EncoderChoice], Encoder]] = {
    "bilstm": BiLSTMEncoder,
    "separate": SeparateLSTMEncoder,
    "window": WindowEncoder,
    "gru": GRUEncoder,
    "convolution": ConvolutionEncoder,
    "custom": CustomEncoder,
}


def encoder_for(settings: EncoderChoice) -> Encoder:
    """Give the encoder that `settings` choose."""
    return ENCODERS[settings.encoder](settings)
