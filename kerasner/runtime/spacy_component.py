"""`nlp.add_pipe("kerasner")`. spaCy finds this through an entry point."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.util import filter_spans, minibatch

from kerasner.runtime.tagger import Tagger


class Component:
    """Sets `doc.ents`. Entities that are there already, from a ruler say, stay and take precedence."""

    def __init__(self, tagger: Tagger) -> None:
        self.tagger = tagger

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], batch_size: int = 256) -> Iterator[Any]:
        for batch in minibatch(docs, batch_size):
            for doc, entities in zip(batch, self.tagger.tag_many(doc.text for doc in batch), strict=True):
                # spaCy's tokens may be coarser than ours; an entity then grows to whole tokens.
                spans = [doc.char_span(e.start, e.end, e.label, alignment_mode="expand") for e in entities]
                free = [span for span in spans if span and not any(token.ent_type for token in span)]
                doc.ents = filter_spans([*doc.ents, *free])
                yield doc


@Language.factory(
    "kerasner", default_config={"model": "en"}, assigns=["doc.ents", "token.ent_iob", "token.ent_type"]
)
def make_component(nlp: Any, name: str, model: str) -> Component:
    return Component(Tagger.load(model))
