"""The ONNX file that holds a model: its container, its checks and the migration of earlier formats."""
