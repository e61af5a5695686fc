"""The migration of a model file of format 1, whose graph took tensors and whose metadata held its words."""

import json
import re
from base64 import b64decode
from typing import Any

import numpy as np
import onnx

from kerasner.arrays.hashing import as_keys
from kerasner.corpus.types import Source
from kerasner.features.vocabulary import Vocabulary
from kerasner.lexicon.matching import Lexicon
from kerasner.modelfile.container import Container
from kerasner.network.description import Description, Reference
from kerasner.network.spec import ModelSpec, featuriser_of, named_tensors, parse_model
from kerasner.network.weights import Weights

_ONNX_TO_KERAS_GATES = [0, 2, 3, 1]
"""ONNX orders an LSTM's gates as input, output, forget, cell, and Keras as input, forget, cell, output."""

_FORBIDDEN_BELOW = -1e8
"""In a stored transition matrix, a score below this marks a transition that the BIOES scheme forbids."""


def migrate(container: Container) -> ModelSpec:
    """Read a format-1 file into the parts from which today's graph is built.

    The weights stay the same, except that int8 LSTM weights are dequantised to floats. Word tables are
    sorted by hash, as they are in every file of format 2.

    Args:
        container: The parsed file.

    Returns:
        The model's description, featuriser and weights.
    """
    about = json.loads(container.text("kerasner.about"))
    settings = json.loads(container.text("kerasner.featuriser"))
    vocabularies = [_vocabulary(container, n, **own) for n, own in enumerate(settings["vocabularies"])]
    lexicons = [_lexicon(container, n, **own) for n, own in enumerate(settings["lexicons"])]
    model = parse_model(container.graph)
    weights, architecture = named_tensors(model), about["architecture"]
    is_tagger = about["kind"] == "tagger"
    if about.get("quantized"):
        weights |= _folded_weights(model.graph, weights, architecture)
        # Folding joined each character's embedding with that of its type, so they now form one wider table.
        char_size = weights.get("char_cnn/embeddings", np.zeros(1)).shape[-1]
        architecture = architecture | {"char_size": char_size, "char_types": False}
    description = Description(
        about["kind"],
        about["labels" if is_tagger else "types"],
        architecture | ({"transitions": True, "context": False} if is_tagger else {}),
        [Source(**source) for source in about["sources"]],
        about["made_by"],
        threshold=about.get("threshold", Description.threshold),
        reference=[
            Reference(case["text"], list(map(tuple, case["entities"]))) for case in about.get("reference", [])
        ],
        quantized=bool(about.get("quantized")),
    )
    classes = None if is_tagger else Vocabulary.of_words(about["classes"], cased=True, folds_digits=True)
    featuriser = featuriser_of(settings, vocabularies, lexicons)
    return ModelSpec(description, featuriser, weights, classes).without_order()


def _vocabulary(container: Container, number: int, **options: Any) -> Vocabulary:
    """Read a word table's vocabulary, which format 1 stored as one word to a line."""
    words = container.text(f"kerasner.vocabulary.{number}")
    return Vocabulary.of_words(words.split("\n") if words else [], **options)


def _lexicon(container: Container, number: int, categories: list[str], **options: Any) -> Lexicon:
    """Read a lexicon, which format 1 stored as three base64 arrays, with names hashed by BLAKE2b."""
    hashes, rows, kinds = (
        b64decode(container.text(f"kerasner.lexicon.{number}.{n}")) for n in ("keys", "rows", "ways")
    )
    table = np.frombuffer(kinds, np.uint8).reshape(-1, len(categories))
    keys, firsts = np.unique(as_keys(np.frombuffer(hashes, "<i8")), return_index=True)
    own_rows = np.frombuffer(rows, np.min_scalar_type(len(table)).newbyteorder("<"))[firsts]
    return Lexicon(tuple(categories), keys=keys, rows=own_rows, match_kinds=table, blake2b=True, **options)


def _folded_weights(graph: onnx.GraphProto, tensors: Weights, architecture: dict[str, Any]) -> Weights:
    """Recover the weights that lost their names when an int8 file was written.

    Before it quantised a model, the first release had onnxruntime optimise the graph. That replaced some
    weights by constants computed from them, reordered the nodes, and removed any multiplication by 1.
    """
    return {
        # The inverse temperature is absent exactly when it was 1, as it is in an uncalibrated model.
        "sharpness": tensors.get("sharpness", np.ones((), np.float32)),
        **_crf_weights(tensors),
        **_char_cnn_weights(graph, tensors, architecture["char_widths"]),
        **_lstm_weights(graph, tensors, architecture["units"], architecture["layers"]),
    }


def _crf_weights(tensors: Weights) -> Weights:
    """Split the decoder's transposed (tags + 1, tags + 1) matrix, whose last state is the sentence boundary."""
    scores = next(value for name, value in tensors.items() if name.endswith("/moves_in")).T
    scores = np.where(scores < _FORBIDDEN_BELOW, 0, scores)
    return {"crf/transitions": scores[:-1, :-1], "crf/start": scores[-1, :-1], "crf/end": scores[:-1, -1]}


def _char_cnn_weights(graph: onnx.GraphProto, tensors: Weights, widths: list[int]) -> Weights:
    """Find the character embeddings and the kernels, and drop the extra channel that marked padding."""

    def constants_read_by(op_type: str, position: int) -> list[Any]:
        names = (node.input[position] for node in _in_creation_order(graph, op_type))
        return [tensors[name] for name in names if name in tensors and "/char_cnn/" in name]

    if not (tables := constants_read_by("Gather", 0)):
        return {}
    channels = tables[0].shape[1]
    weights = {"char_cnn/embeddings": tables[0][:, :-1]}
    for number, (kernel, width) in enumerate(zip(constants_read_by("MatMul", 1), widths, strict=True)):
        by_position = kernel.reshape(width, channels, -1)[:, :-1]
        weights[f"char_cnn/kernel_{number}"] = by_position.reshape(-1, kernel.shape[1])
    return weights


def _lstm_weights(graph: onnx.GraphProto, tensors: Weights, units: int, layers: int) -> Weights:
    """Dequantise each `DynamicQuantizeLSTM` node's weights, as (code - zero point) * scale, in Keras's layout."""
    nodes: list[Weights] = []
    for node in _in_creation_order(graph, "DynamicQuantizeLSTM"):
        inputs: list[Any] = [tensors.get(name) for name in node.input]
        found = {"bias": inputs[3][:, : 4 * units]}
        for name, codes, scales, zero_points in (("kernel", 1, 8, 9), ("recurrent_kernel", 2, 10, 11)):
            centred = inputs[codes].astype(np.float32) - inputs[zero_points][:, None]
            found[name] = centred * inputs[scales][:, None]
        nodes.append(found)
    gate_order = np.arange(4 * units).reshape(4, -1)[_ONNX_TO_KERAS_GATES].ravel()
    weights = {}
    for layer in range(layers if nodes else 0):
        # A layer is one bidirectional node, or one node in the forward stack and one in the backward stack.
        own = nodes[layer::layers]
        for name in own[0]:
            weights[f"bilstm/{name}_{layer}"] = np.concatenate([node[name] for node in own])[..., gate_order]
    return weights


def _in_creation_order(graph: onnx.GraphProto, op_type: str) -> list[onnx.NodeProto]:
    """List the nodes of one type by the counter that ends their output's name: MatMul, MatMul_1, MatMul_2."""

    def counter(node: onnx.NodeProto) -> int:
        found = re.search(r"_(\d+)(:0)?$", node.output[0])
        return int(found[1]) if found else 0

    return sorted((node for node in graph.node if node.op_type == op_type), key=counter)
