"""Building the ONNX graph of a model."""

from collections.abc import Callable

from kerasner.arrays.graph import Graph
from kerasner.arrays.ops import Array
from kerasner.network.detector_graph import detector_outputs
from kerasner.network.redaction.graph import redaction_outputs
from kerasner.network.spec import ModelSpec
from kerasner.network.tagger_graph import emission_outputs, tagger_outputs
from kerasner.network.weights import WeightStore


def build_graph(spec: ModelSpec) -> bytes:
    """Give the serialised ONNX model, without metadata, of the tagger or detector that `spec` describes."""
    if spec.description.redacts:
        return _build(spec, redaction_outputs)
    return _build(spec, {"tagger": tagger_outputs, "detector": detector_outputs}[spec.description.kind])


def build_emission_graph(spec: ModelSpec) -> bytes:
    """Give a serialised ONNX model that takes a tagger's inputs, and gives all `emissions` (tokens, tags)."""
    return _build(spec, emission_outputs)


def _build(spec: ModelSpec, outputs: Callable[[Graph, ModelSpec, WeightStore], dict[str, Array]]) -> bytes:
    graph = Graph()
    store = WeightStore(spec.weights, graph, spec.encoder_function)
    return graph.finish(outputs(graph, spec.with_table_names(), store))
