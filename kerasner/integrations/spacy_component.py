"""The component behind `nlp.add_pipe("kerasner")`. spaCy finds it through an entry point."""

import tempfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.util import filter_spans, minibatch

from kerasner.runtime.tagger import Tagger

_MODEL = "model.onnx"


class Component:
    """A spaCy pipeline component that sets `doc.ents`.

    Entities that earlier components have set, such as an entity ruler's, are kept, and so are blocked tokens.

    Args:
        model: The path of an .onnx file, the path of a run folder, or "en".
    """

    def __init__(self, model: str) -> None:
        self.model = model

    @cached_property
    def tagger(self) -> Tagger:
        """The tagger. It is loaded when first needed, because a saved pipeline brings its own copy of the model."""
        return Tagger.load(self.model)

    def __call__(self, doc: Any) -> Any:
        """Set the entities of one `Doc`, and return it."""
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], batch_size: int = 256) -> Iterator[Any]:
        """Set the entities of many `Doc`s.

        Args:
            docs: The documents.
            batch_size: How many documents are read before they are tagged together.

        Yields:
            The same documents, in order.
        """
        for batch in minibatch(docs, batch_size):
            for doc, entities in zip(batch, self.tagger.tag_many(doc.text for doc in batch), strict=True):
                # spaCy's tokens may be coarser than ours; an entity then grows to whole tokens.
                spans = [doc.char_span(e.start, e.end, e.label, alignment_mode="expand") for e in entities]
                # A blocked token is marked B and has no type.
                free = [span for span in spans if span and all(t.ent_iob_ in ("", "O") for t in span)]
                doc.set_ents(filter_spans(free), default="unmodified")
                doc.set_ents(
                    [], outside=[doc[t.i : t.i + 1] for t in doc if not t.ent_iob], default="unmodified"
                )
                yield doc

    def score(self, examples: Iterable[Any], **settings: Any) -> Any:
        """Score spaCy `Example`s for `nlp.evaluate`, and return `ents_p`, `ents_r`, `ents_f` and `ents_per_type`."""
        return get_ner_prf(examples)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the model in `path`, which is this component's folder in a saved pipeline."""
        self.tagger.model.write(Path(path, _MODEL))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load the model that `to_disk` saved."""
        self.tagger = Tagger.load(Path(path, _MODEL))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the content of the model's file."""
        return self.tagger.model.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load the model that `to_bytes` gave."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, _MODEL).write_bytes(data)
            return self.from_disk(folder)


@Language.factory(
    "kerasner",
    default_config={"model": "en"},
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_component(nlp: Any, name: str, model: str) -> Component:
    """Make the component for `model`: an .onnx file, a run folder, or `en`."""
    return Component(model)
