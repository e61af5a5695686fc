"""Highway layers (Srivastava, Greff and Schmidhuber 2015)."""

from typing import Any

import keras

from kerasner.layers.types import Shape, Tensor


@keras.saving.register_keras_serializable("kerasner")
class Highway(keras.layers.Layer):
    """A highway layer, which learns how much of each feature to transform and how much to carry through unchanged.

        H = activation(x W_H + b_H)      the transform
        g = sigmoid(x W_g + b_g)         the gate
        y = g ⊙ H + (1 - g) ⊙ x

        inputs (..., size) -> outputs (..., size)

    It usually follows a `CharCNN` (Kim et al. 2016). Each vector is treated alone, and a Keras mask passes through.

    Args:
        activation: The name of the transform's Keras activation.
        gate_bias: The initial value of b_g. A negative one starts the layer close to the identity.
        **kwargs: The arguments of `keras.layers.Layer`, such as `name`.
    """

    def __init__(self, *, activation: str = "relu", gate_bias: float = -1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.activation, self.gate_bias = activation, gate_bias
        self.supports_masking = True

    def build(self, input_shape: Shape) -> None:
        """Create the weights for an `input_shape` of (..., size)."""
        size = input_shape[-1]
        bias = keras.initializers.Constant(self.gate_bias)
        self.transform = keras.layers.Dense(size, self.activation, name="transform")
        self.gate = keras.layers.Dense(size, "sigmoid", bias_initializer=bias, name="gate")
        self.transform.build(input_shape)
        self.gate.build(input_shape)

    def call(self, inputs: Tensor) -> Tensor:
        """Mix each vector of `inputs` (..., size) with its transform, giving (..., size)."""
        return inputs + self.gate(inputs) * (self.transform(inputs) - inputs)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        """Give the output's shape, (..., size), for an `input_shape` of (..., size)."""
        return input_shape

    def get_config(self) -> dict[str, Any]:
        """Give the constructor's arguments as a dict, which a `.keras` file stores."""
        return {**super().get_config(), "activation": self.activation, "gate_bias": self.gate_bias}
