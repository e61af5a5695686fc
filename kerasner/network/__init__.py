"""A model as one ONNX graph, from bytes to entities. This needs no TensorFlow, so that old files can be migrated."""
