"""From a float tagger to its file: compressed as far as its accuracy allows."""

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


class Compressed(NamedTuple):
    """A model file, with F1 in points before and after compression."""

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
    """Product-quantise the word `tables`, make the network `int8`, and drop rare words to fit `max_bytes`.

    `f1` scores a tagger from 0 to 1, and `words` are typical of its text. If `int8` is None, the network stays float
    should int8 cost more than the tolerance. What was asked for by name fails instead.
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
            "written; --tolerance allows more"
        )
    return Compressed(with_reference(file), before, after)


def _pruned(spec: ModelSpec, max_bytes: int) -> ModelFile:
    """The same share of every table goes."""

    def size(file: ModelFile) -> int:
        return len(file.described(reference=[]).to_bytes()) + _ROOM_FOR_REFERENCE

    full, smallest = size(file := ModelFile.of(spec)), size(ModelFile.of(keep_commonest(spec, 0)))
    if smallest > max_bytes:
        raise KerasnerError(
            f"this model takes {smallest / 1e6:.2f} MB without any word vectors, so it cannot fit"
        )
    share = 1.0
    while full > max_bytes:
        share *= 0.995 * (max_bytes - smallest) / (full - smallest)
        full = size(file := ModelFile.of(keep_commonest(spec, share)))
    return file
