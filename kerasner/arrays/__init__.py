"""Array code: functions that are written once, and either run on NumPy arrays or are traced into an ONNX graph.

Training and the model file must tokenise and look up words in exactly the same way, so both run the same functions.
Those may use arithmetic, comparisons, slices and the operations in `ops`, but no Python branch or loop that depends on
the values. Given `Traced` arrays in place of NumPy's, each operation adds a node to a `Graph` and computes nothing.
"""
