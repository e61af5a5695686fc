"""The network as components (an embedder, an encoder and a decoder), and the ONNX graphs that are built from them.

Each kind of component keeps its settings, its graph and its Keras layer side by side. Only the modules whose names
end in `_layer` import TensorFlow, so a graph can be built, and an old file migrated, without it.
"""
