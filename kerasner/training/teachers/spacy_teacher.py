"""A spaCy pipeline as a source of labels."""

import importlib.util
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from kerasner.errors import KerasnerError
from kerasner.text.tags import Span
from kerasner.training.teachers.cache import Labeller, cached_answers, folder_identity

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


def spacy_entities(teacher: str, texts: Sequence[str], *, threads: int = 1) -> list[list[Span]]:
    """Label raw texts with a spaCy pipeline, or take its labels from the cache.

    Args:
        teacher: An installed pipeline's name, or a pipeline's folder.
        texts: The texts.
        threads: The number of CPU threads that a transformer pipeline may use.

    Returns:
        Each text's entities, with offsets in code points.

    Raises:
        KerasnerError: If the pipeline cannot be loaded.
    """
    identity = folder_identity(teacher) if Path(teacher).is_dir() else [teacher, _package_metadata(teacher)]
    rows = cached_answers(identity, texts, partial(_load, teacher, threads), _BLOCK)
    return [[Span(*entity) for entity in row] for row in rows]


def _package_metadata(name: str) -> str | None:
    """Read the meta.json of an installed pipeline, which holds its version, or give None if there is none."""
    package = importlib.util.find_spec(name) if name.isidentifier() else None
    file = Path(package.origin).with_name("meta.json") if package and package.origin else None
    return file.read_text(encoding="utf-8") if file and file.exists() else None


def _load(teacher: str, threads: int) -> Labeller:
    import spacy

    try:
        nlp = spacy.load(teacher, exclude=_UNUSED)
    except (OSError, ValueError) as error:
        raise KerasnerError(
            f"cannot load the teacher '{teacher}': {str(error).strip().splitlines()[0]}"
        ) from error
    if "transformer" in nlp.pipe_names:
        _speed_up(nlp.get_pipe("transformer").model, threads)
    return partial(_read, nlp)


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
