"""Lossy changes to a model file: fewer words, or an int8 network."""

import logging
import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path

import onnx
import onnxruntime
from onnx import numpy_helper

from kerasner.errors import KerasnerError
from kerasner.runtime.model_file import ModelFile

_ROOM_FOR_REFERENCE = 1000


def prune(model: ModelFile, max_bytes: int) -> ModelFile:
    """Drop the rarest words, the same share of every table, until the file fits."""
    full, least = len(model.to_bytes()), len(_keep(model, 0).to_bytes()) + _ROOM_FOR_REFERENCE
    if full + _ROOM_FOR_REFERENCE <= max_bytes:
        return model
    if least > max_bytes:
        raise KerasnerError(
            f"this model takes {least / 1e6:.2f} MB without any word vectors, so it cannot fit"
        )
    share = (max_bytes - least) / (full - least)
    while len((pruned := _keep(model, share)).to_bytes()) + _ROOM_FOR_REFERENCE > max_bytes:
        share *= 0.99
    return pruned


def _keep(model: ModelFile, share: float) -> ModelFile:
    proto = onnx.load_model_from_string(model.graph)
    tensors = {tensor.name: tensor for tensor in proto.graph.initializer}
    vocabularies = []
    for number, old in enumerate(model.featuriser.vocabularies):
        count = int(share * (tensors[f"words_{number}/codes"].dims[0] - 1))
        vocabularies.append(old.with_words(islice(old.words(), count)))
        for name in (f"words_{number}/codes", f"words_{number}/scales"):
            tensors[name].CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(tensors[name])[: count + 1], name)
            )
    del proto.graph.value_info[:]
    return ModelFile(
        proto.SerializeToString(), replace(model.featuriser, vocabularies=tuple(vocabularies)), model.about
    )


def quantize(model: ModelFile) -> ModelFile:
    """int8 LSTMs. Weights use seven bits, so that their products cannot saturate on processors without VNNI."""
    from onnxruntime.quantization import quantize_dynamic

    if model.about.get("quantized"):
        return model
    with tempfile.TemporaryDirectory() as folder:
        # The quantiser needs each LSTM's weights as they are after constant folding.
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(Path(folder, "folded.onnx"))
        options.log_severity_level = 4
        onnxruntime.InferenceSession(model.graph, options, ["CPUExecutionProvider"])
        target = Path(folder, "int8.onnx")
        logging.disable(logging.WARNING)
        try:
            quantize_dynamic(
                options.optimized_model_filepath,
                target,
                op_types_to_quantize=["LSTM"],
                per_channel=True,
                reduce_range=True,
            )
        finally:
            logging.disable(logging.NOTSET)
        proto = onnx.load(target)
    used = [opset for opset in proto.opset_import if opset.domain in ("", "com.microsoft")]
    del proto.opset_import[:], proto.metadata_props[:]
    proto.opset_import.extend(used)
    return ModelFile(proto.SerializeToString(), model.featuriser, model.about | {"quantized": "int8"})
