"""Compressing a float tagger into its file, as far as its accuracy allows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kerasner.console import say
from kerasner.errors import KerasnerError
from kerasner.export.int8 import as_float, quantize
from kerasner.export.tables import keep_commonest, product_quantize
from kerasner.modelfile.model_file import ModelFile
from kerasner.network.spec import ModelSpec
from kerasner.network.weights import WeightStore
from kerasner.runtime.reference import with_reference
from kerasner.runtime.tagger import Tagger

INT8_TOLERANCE, PRUNING_TOLERANCE = 0.5, 3.0
"""The points of F1 that each lossy step may cost, unless the user allows more."""

_ROOM_FOR_REFERENCE = 1000
"""The bytes that are set aside for the reference outputs, which are added to the file last."""


class Compressed(NamedTuple):
    """The result of `compress`.

    Attributes:
        file: The model file.
        before: The F1 before compression, from 0 to 100.
        after: The F1 of the file, from 0 to 100.
    """

    file: ModelFile
    before: float
    after: float


def compress(
    spec: ModelSpec,
    f1: Callable[[Tagger], float],
    words: Sequence[str],
    *,
    int8: bool | None = None,
    tables: bool = True,
    max_bytes: int | None = None,
    tolerance: float | None = None,
) -> Compressed:
    """Product-quantise a tagger's word tables, make its network int8, and drop rare words to fit a size.

    If the result loses too much F1, steps that the caller did not ask for are undone: first int8, and then product
    quantisation. A step that the caller asked for raises an error instead.

    Args:
        spec: The tagger.
        f1: Scores a tagger, from 0 to 1.
        words: Words that are typical of its text, on which the ranges for int8 are measured.
        int8: True to insist on int8, False for float, and None for int8 if it is accurate enough.
        tables: Whether to product-quantise the word tables.
        max_bytes: The largest size of the file, or None to keep every word.
        tolerance: The points of F1 that all steps together may lose. The default is 0.5, or 3.5 with `max_bytes`.

    Returns:
        The file, with its reference outputs, and the F1 before and after.

    Raises:
        KerasnerError: If `int8` or `max_bytes` costs more than the tolerance, or if no file of that size is possible.
    """

    def points(file: ModelFile) -> float:
        return 100 * f1(Tagger(file))

    before, allowed = points(ModelFile.of(spec)), INT8_TOLERANCE if tolerance is None else tolerance
    small = product_quantize(spec) if tables else spec
    is_int8 = any(map(WeightStore(spec.weights).is_int8, spec.weights))
    chosen = as_float(small) if int8 is False else small if is_int8 else quantize(small, words)
    after = points(file := ModelFile.of(chosen))
    if int8 is None and before - after > allowed:
        say(f"int8 would lose {before - after:.2f} points of F1, so the model is written as float")
        after = points(file := ModelFile.of(chosen := as_float(small)))
    if not int8 and before - after > allowed and max_bytes is None:
        say(
            f"compressing the word vectors would lose {before - after:.2f} points of F1, so they stay as they are"
        )
        after = points(file := ModelFile.of(as_float(spec)))
    if max_bytes is not None:
        allowed += PRUNING_TOLERANCE if tolerance is None else 0
        after = points(file := _pruned(chosen, max_bytes))
    if before - after > allowed and (int8 or max_bytes is not None):
        raise KerasnerError(
            f"F1 would fall from {before:.2f} to {after:.2f}. That is more than {allowed:g} points, so nothing was "
            "written; give a larger --tolerance to allow it"
        )
    return Compressed(with_reference(file), before, after)


def _pruned(spec: ModelSpec, max_bytes: int) -> ModelFile:
    """Drop the same share of rare words from every table, until the file fits in `max_bytes`.

    The size is nearly linear in the share that is kept, so each round interpolates between the present size and the
    size with no words, and aims slightly low.
    """

    def size(file: ModelFile) -> int:
        return len(file.described(reference=[]).to_bytes()) + _ROOM_FOR_REFERENCE

    full, smallest = size(file := ModelFile.of(spec)), size(ModelFile.of(keep_commonest(spec, 0)))
    if smallest > max_bytes:
        raise KerasnerError(
            f"this model takes {smallest / 1e6:.2f} MB without any word vectors, so it cannot fit in that size"
        )
    share = 1.0
    while full > max_bytes:
        share *= 0.995 * (max_bytes - smallest) / (full - smallest)
        full = size(file := ModelFile.of(keep_commonest(spec, share)))
    return file
