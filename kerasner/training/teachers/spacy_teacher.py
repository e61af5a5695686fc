"""A spaCy pipeline as a source of labels."""

import importlib.util
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from kerasner.text.tags import Span
from kerasner.training.teachers.base import Keep, Teacher, ask_in_blocks, cannot_load
from kerasner.training.teachers.cache import folder_identity

_BLOCK = 16
_UNUSED = [
    "tagger",
    "morphologizer",
    "parser",
    "senter",
    "attribute_ruler",
    "lemmatizer",
    "trainable_lemmatizer",
]
_STRIDE, _WINDOWS = 120, 8
"""The stride of a transformer's windows of 144 subwords, and how many windows form a batch that fits a CPU's cache."""


def is_spacy_pipeline(teacher: str) -> bool:
    """Tell whether `teacher` is a spaCy pipeline's folder, or the name of an installed pipeline."""
    if Path(teacher).is_dir():
        return Path(teacher, "config.cfg").exists()
    return _package_metadata(teacher) is not None


class SpacyTeacher(Teacher[str]):
    """A spaCy pipeline, which reads raw texts.

    Args:
        name: An installed pipeline's name, or a pipeline's folder.
        threads: The number of CPU threads that a transformer pipeline may use.
    """

    reads_tokens = False

    def __init__(self, name: str, threads: int = 1) -> None:
        self._name, self._threads = name, threads
        self.identity = folder_identity(name) if Path(name).is_dir() else [name, _package_metadata(name)]

    def start(self, inputs: Sequence[str]) -> None:
        import spacy

        try:
            self._nlp = spacy.load(self._name, exclude=_UNUSED)
        except (OSError, ValueError) as error:
            raise cannot_load(self._name, error) from error
        if "transformer" in self._nlp.pipe_names:
            _speed_up(self._nlp.get_pipe("transformer").model, self._threads)

    def ask(self, inputs: Sequence[str], keep: Keep[str]) -> None:
        ask_in_blocks(inputs, _BLOCK, partial(_read, self._nlp), keep)

    def read(self, text: str, answer: Any) -> list[Span]:
        return [Span(*entity) for entity in answer]


def _package_metadata(name: str) -> str | None:
    """Read the meta.json of an installed pipeline, which holds its version, or give None if there is none."""
    package = importlib.util.find_spec(name) if name.isidentifier() else None
    file = Path(package.origin).with_name("meta.json") if package and package.origin else None
    return file.read_text(encoding="utf-8") if file and file.exists() else None


def _read(nlp: Any, texts: Sequence[str]) -> list[list[tuple[int, int, str]]]:
    """Find the entities in texts, as (start, end, label) in code points.

    spaCy's pipelines were not trained on line ends, so white-space tokens are removed first. A blank line is passed
    on as the start of a sentence.
    """
    from spacy.tokens import Doc

    tokens = [[token for token in nlp.make_doc(text) if not token.is_space] for text in texts]

    def plain(text: str, own: list[Any]) -> Any:
        gaps = [text[first.idx + len(first) : second.idx] for first, second in pairwise(own)]
        spaces, starts = [*map(bool, gaps), False], [True, *(gap.count("\n") > 1 or None for gap in gaps)]
        return Doc(
            nlp.vocab, [token.text for token in own], spaces[: len(own)], sent_starts=starts[: len(own)]
        )

    return [
        [(own[e.start].idx, own[e.end - 1].idx + len(own[e.end - 1]), e.label_) for e in doc.ents]
        for own, doc in zip(tokens, nlp.pipe(map(plain, texts, tokens)), strict=True)
    ]


def _speed_up(model: Any, threads: int) -> None:
    """Make a transformer's windows overlap less, and run its layers in bfloat16 where the processor supports that."""
    import torch

    torch.set_num_threads(threads)
    for node in model.walk():
        if node.attrs.get("window", 0) > _STRIDE:
            node.attrs.update(stride=_STRIDE, batch_size=_WINDOWS)
        for layer in (module for shim in node.shims for module in shim._model.modules()):
            if type(layer).__name__ == "BertEncoderLayer" and torch.cpu._is_avx512_bf16_supported():
                layer.to(torch.bfloat16)
                layer.register_forward_pre_hook(lambda _, given: (given[0].to(torch.bfloat16), *given[1:]))
                layer.register_forward_hook(lambda _, __, result: result.float())
