"""From Keras to one ONNX file, and back."""
