"""The migration of a model file of format 1, whose graph took tensors and whose metadata held its words."""

import json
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
from kerasner.network.spec import ModelSpec, Weights, featuriser_of, named_tensors

_KERAS_GATES = [0, 2, 3, 1]
_NEVER = -1e8


def migrate(container: Container) -> ModelSpec:
    """Take the file apart, with the same weights. Those of an int8 file come back as floats."""
    return read_parts(container).without_order()


def read_parts(container: Container) -> ModelSpec:
    """Take the file apart, and leave its tables in their order."""
    about, settings = (json.loads(container.text(f"kerasner.{name}")) for name in ("about", "featuriser"))
    vocabularies = [
        Vocabulary.of_words(
            words.split("\n") if (words := container.text(f"kerasner.vocabulary.{n}")) else [], **options
        )
        for n, options in enumerate(settings["vocabularies"])
    ]
    lexicons = [_lexicon(container, number, **options) for number, options in enumerate(settings["lexicons"])]
    weights, architecture, is_tagger = (
        named_tensors(container.graph),
        about["architecture"],
        about["kind"] == "tagger",
    )
    if about.get("quantized"):
        weights |= _unfolded(onnx.load_model_from_string(container.graph).graph, weights, architecture)
        architecture = architecture | {"char_size": weights.get("char_cnn/embeddings", np.zeros(1)).shape[-1]}
        architecture["char_types"] = False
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
    return ModelSpec(description, featuriser_of(settings, vocabularies, lexicons), weights, classes)


def _lexicon(container: Container, number: int, categories: list[str], **options: Any) -> Lexicon:
    hashes, rows, ways = (
        b64decode(container.text(f"kerasner.lexicon.{number}.{n}")) for n in ("keys", "rows", "ways")
    )
    table = np.frombuffer(ways, np.uint8).reshape(-1, len(categories))
    keys, firsts = np.unique(as_keys(np.frombuffer(hashes, "<i8")), return_index=True)
    own_rows = np.frombuffer(rows, np.min_scalar_type(len(table)).newbyteorder("<"))[firsts]
    return Lexicon(tuple(categories), keys=keys, rows=own_rows, ways=table, blake2b=True, **options)


def _unfolded(graph: onnx.GraphProto, tensors: Weights, shape: dict[str, Any]) -> Weights:
    """The weights that quantising folded into other constants, found by what reads them."""

    def read_by(kind: str, position: int, part: str) -> list[Any]:
        names = (node.input[position] for node in graph.node if node.op_type == kind)
        return [tensors[name] for name in names if name in tensors and part in name]

    moves = next(value for name, value in tensors.items() if name.endswith("/moves_in")).T
    moves = np.where(moves < _NEVER, 0, moves)
    weights = {"crf/transitions": moves[:-1, :-1], "crf/start": moves[-1, :-1], "crf/end": moves[:-1, -1]}
    # The character table and the kernels had one more input, which marked padding.
    for table in read_by("Gather", 0, "/char_cnn/")[:1]:
        weights["char_cnn/embeddings"] = table[:, :-1]
        for n, (kernel, width) in enumerate(
            zip(read_by("MatMul", 1, "/char_cnn/"), shape["char_widths"], strict=True)
        ):
            weights[f"char_cnn/kernel_{n}"] = kernel.reshape(width, table.shape[1], -1)[:, :-1].reshape(
                -1, kernel.shape[1]
            )
    order = np.arange(4 * shape["units"]).reshape(4, -1)[_KERAS_GATES].ravel()
    lstms = [node for node in graph.node if node.op_type == "DynamicQuantizeLSTM"]
    levels: list[Weights] = []
    for node in sorted(lstms, key=lambda node: int(node.output[0].rpartition("_")[2])):
        own: list[Any] = [tensors.get(name) for name in node.input]
        found = {"bias": own[3][:, : len(order)]}
        for name, codes, scales in (("kernel", 1, 8), ("recurrent_kernel", 2, 10)):
            found[name] = (own[codes].astype(np.float32) - own[scales + 1][:, None]) * own[scales][:, None]
        levels.append(found)
    for level in range(shape["layers"] if lstms else 0):
        stacks = levels[level :: shape["layers"]]
        weights |= {
            f"bilstm/{name}_{level}": np.concatenate([s[name] for s in stacks])[..., order]
            for name in stacks[0]
        }
    return weights
