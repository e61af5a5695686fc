"""Type aliases for tensors and shapes, which TensorFlow and Keras leave untyped."""

from typing import Any, TypeAlias

Tensor: TypeAlias = Any
Shape: TypeAlias = tuple[Any, ...]
