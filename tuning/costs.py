"""What a tagger will cost on the device, worked out without timing it."""

import math

from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import named_variables
from kerasner.runtime.model_file import ModelFile
from kerasner.training.material import Material

_GRAPH_BYTES = 40_000
_NEW_WORDS = 0.2
"""The share of tokens that miss the word cache, as in CoNLL-2003's dev set."""
_WORD_LENGTH = 7


def file_bytes(model: TaggerModel, material: Material) -> int:
    """A little over the size of the exported file."""
    weights = {name: w for name, w in named_variables(model).items() if not name.endswith("corrections")}
    stored = sum(math.prod(w.shape) * (1 if w.dtype == "int8" else 4) for w in weights.values())
    return int(stored) + len(ModelFile(b"", material.featuriser, {}).to_bytes()) + _GRAPH_BYTES


def tagging_cost(model: TaggerModel) -> float:
    """Thousands of multiply-adds for a word of running text."""
    total = 0.0
    for name, weight in named_variables(model).items():
        if "kernel" in name:
            in_word_stage = name.startswith(("char_cnn", "highway", "projection"))
            uses = (_NEW_WORDS if in_word_stage else 1) * (_WORD_LENGTH if name.startswith("char_cnn") else 1)
            total += uses * math.prod(weight.shape)
    return total / 1000
