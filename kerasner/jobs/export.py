"""Writing a model to a file of its own, made smaller or faster if the user asks."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from kerasner.corpus.types import Document, Sentence, sentences_of
from kerasner.data.datasets import load_dataset
from kerasner.errors import KerasnerError
from kerasner.evaluation.predictions import predict
from kerasner.evaluation.scores import score
from kerasner.export.compress import compress
from kerasner.export.int8 import as_float
from kerasner.files import check_output
from kerasner.jobs.arguments import StrPath, parse_size, paths_in
from kerasner.jobs.evaluate import read_gold
from kerasner.jobs.setup import leaving_no_trace
from kerasner.modelfile.model_file import ModelFile, model_path
from kerasner.network.spec import ModelSpec
from kerasner.network.weights import WeightStore, keras_weights
from kerasner.runtime.tagger import Tagger
from kerasner.training.startup import start_tensorflow

_ROOM_FOR_REQUIRED_INPUTS = 1000
"""More bytes than `required_inputs` adds to a file, for the list of defaults and a few nodes."""


@dataclass(frozen=True)
class Loss:
    """The accuracy that compression cost.

    Attributes:
        before: The F1 before compression, from 0 to 1.
        after: The F1 of the file that was written, from 0 to 1.
        on_dev: Whether F1 was measured on a dev set. If not, the original model's predictions on sample text served
            as the labels.
    """

    before: float
    after: float
    on_dev: bool

    @property
    def points(self) -> float:
        """The points of F1 that were lost."""
        return 100 * (self.before - self.after)

    def __str__(self) -> str:
        measure = (
            "dev F1" if self.on_dev else "agreement with the original on sample text (give --dev for F1)"
        )
        return (
            f"{measure}: {100 * self.before:.2f} before, {100 * self.after:.2f} after, {self.points:.2f} lost"
        )


@dataclass(frozen=True)
class Exported:
    """The result of `export_model`.

    Attributes:
        path: The file that was written.
        size: Its size in bytes.
        loss: The accuracy that compression cost.
    """

    path: Path
    size: int
    loss: Loss


@leaving_no_trace()
def export_model(
    model: StrPath,
    output: StrPath,
    *,
    quantize: Literal["int8", "none"] | None = None,
    max_size: str | int | None = None,
    dev: Any = None,
    tolerance: float | None = None,
    required_inputs: bool = False,
    **reading: Any,
) -> Exported:
    """Check a model's graph against Keras, compress the model, and write it to one ONNX file.

    Args:
        model: A run's folder, an .onnx file, or `en`.
        output: The file to write.
        quantize: "int8" insists on an int8 network, and "none" on a float one. By default the network becomes int8
            unless that loses more than `tolerance`.
        max_size: The largest size of the file, in bytes or as text such as "3MB". Rare words are dropped to fit it.
        dev: Labelled data on which the loss is measured, in any form that `read` takes. The default is a run's own
            dev set, or else the model's predictions on sample text.
        tolerance: The points of F1 that may be lost. The default is 0.5, or 3.5 with `max_size`.
        required_inputs: Whether to make every input of the file required. Node and Java cannot feed an optional input,
            so a program that calls onnxruntime there needs this form to set `recall` or any other option.
        **reading: Options of `read`, for `dev`.

    Returns:
        The file's path and size, and the F1 before and after compression.

    Raises:
        KerasnerError: If the graph disagrees with Keras, if `output` is one of the inputs, or if what was asked for
            loses too much F1 or cannot fit. Nothing is written then.
    """
    if quantize not in (None, "int8", "none"):
        raise KerasnerError(f"quantize must be 'int8', 'none' or None, not {quantize!r}")
    source, output = model_path(model), Path(output)
    max_bytes = None if max_size is None else parse_size(max_size)
    if dev is None and source.name == "model.onnx" and source.with_name("dev.jsonl").exists():
        dev, reading = source.with_name("dev.jsonl"), {"keep_empty": True}
    check_output(output, [source, *paths_in(dev)])
    original = Tagger(file := ModelFile.read(model))
    if max_bytes is not None and required_inputs:
        max_bytes -= _ROOM_FOR_REQUIRED_INPUTS
    if dev is None:
        gold = _self_labelled_sample(original)
    else:
        gold = read_gold(dev, original.labels, tokenizer=original.tokenizer, **reading)
    start_tensorflow()
    spec, sentences = file.spec(), [sentence.tokens for sentence in sentences_of(gold)]
    if quantize == "none" and source.name == "model.onnx" and source.with_name("model.keras").exists():
        spec = _with_exact_weights(spec, source.with_name("model.keras"))
    spec = _checked_against_keras(spec, sentences)
    file, before, after = compress(
        spec,
        lambda tagger: score(predict(tagger, gold)).f1,
        [token for tokens in sentences for token in tokens],
        int8=None if quantize is None else quantize == "int8",
        max_bytes=max_bytes,
        tolerance=tolerance,
    )
    file.write(output, required_inputs=required_inputs)
    size = len(file.to_bytes(required_inputs=required_inputs))
    return Exported(output, size, Loss(before / 100, after / 100, on_dev=dev is not None))


def _self_labelled_sample(tagger: Tagger) -> list[Document]:
    """Label the demo corpus with the model itself, to stand in for a dev set."""
    passages = predict(tagger, [Document([s]) for part in load_dataset("demo") for s in sentences_of(part)])
    return [Document([Sentence(passage.sentence.tokens, list(passage.predicted))]) for passage in passages]


def _with_exact_weights(spec: ModelSpec, saved: Path) -> ModelSpec:
    """Take the matrices that int8 rounded from the run's Keras model."""
    import keras

    import kerasner.models.tagger  # noqa: F401 (this tells Keras about the model's class)
    from kerasner.models.weights import get_weights

    exact, floats = get_weights(keras.saving.load_model(saved, compile=False)), as_float(spec)
    rounded = {name: exact[name] for name in floats.weights if WeightStore(spec.weights).is_int8(name)}
    return replace(floats, weights=floats.weights | rounded)


def _checked_against_keras(spec: ModelSpec, sentences: list[list[str]]) -> ModelSpec:
    """Check the graph of the uncompressed weights, and give `spec` with the `confident_margin` that this needs."""
    from kerasner.export.parity import checked_tagger
    from kerasner.models.restore import build_tagger

    plain = replace(spec, weights=keras_weights(spec.weights))
    return replace(checked_tagger(build_tagger(plain), plain, sentences), weights=spec.weights)
