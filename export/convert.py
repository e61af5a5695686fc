"""From a Keras model to a model file that has been checked against it."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

import tensorflow as tf
from onnx import TensorProto
from onnx.helper import make_tensor_value_info as value

from kerasner.data.corpus import Source
from kerasner.export.decoder import decode
from kerasner.export.graph import Graph
from kerasner.export.lstm import fused_lstms
from kerasner.export.parity import check_parity
from kerasner.features.featuriser import Featuriser
from kerasner.models.detector import DetectorModel
from kerasner.models.tagger import TaggerModel
from kerasner.runtime.model_file import ModelFile
from kerasner.runtime.reference import with_reference

_INT, _FLOAT = TensorProto.INT32, TensorProto.FLOAT


def export_tagger(
    model: TaggerModel, featuriser: Featuriser, sources: Sequence[Source], sentences: Sequence[list[str]]
) -> ModelFile:
    """Fails unless the file gives Keras's tags for `sentences`."""

    def sentence_stage(graph: Graph, placed: str) -> list[str]:
        if model.shape.encoder == "window":
            given = {
                placed: _floats(None, None, model.placed_size),
                "lengths": _ints(None),
            }
            (states,) = graph.trace(model.read_window, given)
            states = _swap(graph, states)
        else:
            states = fused_lstms(graph, model.bilstm, _swap(graph, placed), "lengths")
        (emissions,) = graph.trace(model.emit, {states: _floats(None, None, 2 * model.shape.units)})
        (moves,) = graph.trace(model.crf.moves, {})
        return decode(graph, emissions, "lengths", moves)

    about = _about("tagger", model, sources) | {"labels": list(model.labels)}
    file = ModelFile(_graph(model, featuriser, sentence_stage), featuriser, about)
    check_parity(model, file, sentences)
    return with_reference(file)


def export_detector(
    model: DetectorModel,
    featuriser: Featuriser,
    sources: Sequence[Source],
    sentences: Sequence[list[str]],
    **about: Any,
) -> ModelFile:
    """The graph gives each token's likeliest class as its tag, and that class's probability as its score."""

    def sentence_stage(graph: Graph, placed: str) -> list[str]:
        states = _swap(graph, fused_lstms(graph, model.lstm, _swap(graph, placed), "lengths"))
        (logits,) = graph.trace(model.output_layer, {states: _floats(None, None, model.shape.units)})
        best = graph.node("Cast", graph.node("ArgMax", logits, axis=2, keepdims=0), to=_INT)
        return [best, graph.node("ReduceMax", graph.node("Softmax", logits, axis=2), axes=[2], keepdims=0)]

    file = ModelFile(
        _graph(model, featuriser, sentence_stage), featuriser, _about("detector", model, sources) | about
    )
    check_parity(model, file, sentences)
    return file


def _graph(model: Any, featuriser: Featuriser, sentence_stage: Callable[[Graph, str], list[str]]) -> bytes:
    graph, tables, size = Graph(model), len(featuriser.vocabularies), model.word_size
    (words,) = graph.trace(
        model.encode_words,
        {"characters": _ints(None, None), "rows": _ints(None, tables), "cases": _ints(None)},
    )
    (placed,) = graph.trace(
        model.place_words,
        {
            graph.node("Concat", "known", words, axis=0): _floats(None, size),
            "tokens": _ints(None, None),
            "matches": _ints(None, None, model.categories),
        },
    )
    tags, scores = sentence_stage(graph, placed)
    return graph.finish(
        [
            value("characters", _INT, ["words", "length"]),
            value("rows", _INT, ["words", tables]),
            value("cases", _INT, ["words"]),
            value("known", _FLOAT, ["known_words", size]),
            value("tokens", _INT, ["batch", "steps"]),
            value("matches", _INT, ["batch", "steps", model.categories]),
            value("lengths", _INT, ["batch"]),
        ],
        {
            words: value("words", _FLOAT, ["words", size]),
            tags: value("tags", _INT, ["batch", "steps"]),
            scores: value("scores", _FLOAT, ["batch", "steps"]),
        },
    )


def _about(kind: str, model: Any, sources: Sequence[Source]) -> dict[str, Any]:
    return {
        "kind": kind,
        "made_by": f"kerasner {version('kerasner')}",
        "architecture": model.shape.model_dump(),
        "sources": [source._asdict() for source in sources],
    }


def _swap(graph: Graph, name: str) -> str:
    """Between batch first and steps first."""
    return graph.node("Transpose", name, perm=[1, 0, 2])


def _ints(*shape: int | None) -> Any:
    return tf.TensorSpec(shape, tf.int32)


def _floats(*shape: int | None) -> Any:
    return tf.TensorSpec(shape, tf.float32)
