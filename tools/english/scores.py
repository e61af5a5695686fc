"""Score the English model, or spaCy's pipelines, on corpora that none of them was trained on.

    python tools/english/scores.py --data FOLDER [--part dev|test] [en | MODEL | spacy:NAME]...

FOLDER holds dev.txt and test.txt in each of wikigold/ and worldwide/, WNUT17's files in wnut17/, and
formats/uner-ewt-dev.iob2. A labelled file in its place is scored on names.
Each document's gold tokens are read together. Corpora differ in their conventions, so on both sides facilities count as
LOC, and a span loses a leading "the" or currency sign and a possessive.
"""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from kerasner import Tagger, read
from kerasner.console import print_table
from kerasner.corpus.types import Sentence

Spans = Sequence[tuple[int, int, str]]
Reader = Callable[[list[list[list[str]]]], Sequence[Spans]]
"""Takes each document's sentences as tokens, and gives each sentence's entities."""

NAMES = {"PER", "ORG", "LOC"}
SEVEN = NAMES | {"DATE", "MONEY", "NORP", "PRODUCT"}
SAME = {
    "PERSON": "PER",
    "ORGANIZATION": "ORG",
    "LOCATION": "LOC",
    "GPE": "LOC",
    "FAC": "LOC",
    "FACILITY": "LOC",
    "CORPORATION": "ORG",
    "GROUP": "ORG",
}
_WNUT_FILES = {"dev": "emerging.dev.conll", "test": "emerging.test.annotated"}


def kerasner_reader(model: str, together: bool = True) -> Reader:
    """Give a reader that tags a document's sentences `together`, or else each alone."""
    tagger = Tagger.load(model)
    return lambda documents: tagger.document_spans(
        documents if together else [[s] for d in documents for s in d]
    )


def spacy_reader(name: str) -> Reader:
    """Give a reader that runs a spaCy pipeline's entity recogniser on the given tokens."""
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.load(name, exclude=["tagger", "parser", "senter", "attribute_ruler", "lemmatizer"])

    def spans(documents):
        starts = ([at == 0 for tokens in sentences for at in range(len(tokens))] for sentences in documents)
        docs = (
            Doc(nlp.vocab, [t for s in d for t in s], sent_starts=own)
            for d, own in zip(documents, starts, strict=True)
        )
        return [
            [(e.start - sentence.start, e.end - sentence.start, e.label_) for e in sentence.ents]
            for doc in nlp.pipe(docs, batch_size=4)
            for sentence in doc.sents
        ]

    return spans


def f1(sentences: Sequence[Sentence], found: Iterable[Spans], types: set[str]) -> float:
    """Give the entity F1 in points over these `types`, once both sides follow the same conventions."""

    def comparable(all_spans):
        for number, (sentence, spans) in enumerate(zip(sentences, all_spans, strict=True)):
            for start, end, label in spans:
                start += end - start > 1 and sentence.tokens[start].lower() in ("the", "$", "£", "€")
                end -= end - start > 1 and sentence.tokens[end - 1].lower() in ("'s", "’s", "'", "’")
                if (label := SAME.get(label.upper(), label.upper())) in types:
                    yield number, start, end, label

    gold, own = set(comparable(sentence.spans for sentence in sentences)), set(comparable(found))
    return 200 * len(gold & own) / (len(gold) + len(own))


def measure(system: str, folder: Path, part: str) -> dict[str, float]:
    """Give one system's column of the table, by the rows' names."""
    is_ours = not system.startswith("spacy:")
    reader = kerasner_reader(system) if is_ours else spacy_reader(system.removeprefix("spacy:"))

    def on(corpus, *all_types, recase=str, reader=reader):
        found = reader([[list(map(recase, s.tokens)) for s in d.sentences] for d in corpus.documents])
        return [f1(corpus.sentences, found, types) for types in all_types]

    if folder.is_file():
        return {f"{folder.name}, names": on(read(folder), NAMES)[0]}
    world = read(folder / "worldwide" / f"{part}.txt")
    rows = {"WikiGold, names": on(read(folder / "wikigold" / f"{part}.txt"), NAMES)[0]}
    rows["Worldwide, names"], rows["Worldwide, seven types"] = on(world, NAMES, SEVEN)
    rows["WNUT17, names"] = on(read(folder / "wnut17" / _WNUT_FILES[part]), NAMES)[0]
    if part == "test":
        web = read(folder / "formats" / "uner-ewt-dev.iob2")
        rows["Universal NER English dev, names"] = on(web, NAMES)[0]
    if is_ours:
        rows["Worldwide, names, each sentence alone"] = on(
            world, NAMES, reader=kerasner_reader(system, False)
        )[0]
        rows["Worldwide, names, in lower case"] = on(world, NAMES, recase=str.lower)[0]
        rows["Worldwide, names, in capitals"] = on(world, NAMES, recase=str.upper)[0]
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("systems", nargs="*", default=["en"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--part", choices=["dev", "test"], default="dev")
    arguments = parser.parse_args()
    results = [measure(system, arguments.data, arguments.part) for system in arguments.systems]
    print_table(
        [arguments.part, *(Path(system).name for system in arguments.systems)],
        [[name, *(f"{rows[name]:.1f}" if name in rows else "" for rows in results)] for name in results[0]],
    )
