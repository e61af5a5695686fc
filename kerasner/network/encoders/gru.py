"""Stacked bidirectional GRUs (Cho et al. 2014), made of stock Keras layers."""

from typing import Any

from kerasner.network.encoders.converted import ConvertedEncoder


class GRUEncoder(ConvertedEncoder):
    """`layers` bidirectional GRUs of `units` in each direction, with dropout between them."""

    has_bounded_states = True

    def make_network(self) -> Any:
        """Make the Keras layer from (batch, steps, features) to (batch, steps, 2 * units)."""
        import keras

        stack = []
        for number in range(self.settings.layers):
            # With a GPU, Keras would otherwise use a cuDNN operation that tf2onnx cannot convert.
            gru = keras.layers.GRU(self.settings.units, return_sequences=True, use_cudnn=False)
            stack += [keras.layers.Dropout(self.settings.dropout)] if number else []
            stack.append(keras.layers.Bidirectional(gru))
        return keras.Sequential(stack)
