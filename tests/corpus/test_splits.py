import json

import pytest

from kerasner import KerasnerError
from kerasner.config.settings import TaggerConfig
from kerasner.corpus.splits import Splits, split_off_dev
from kerasner.corpus.types import Document, Sentence, labels_of, sentences_of
from kerasner.data.datasets import DEMO
from kerasner.text.tags import Span
from kerasner.training.tagger.data import load_data
from kerasner.training.tagger.prepared import prepare


def stories(count):
    """Documents that each use their own name in four sentences."""
    return [
        Document([Sentence([f"N{n}", f"w{k}"], [Span(0, 1, "A")]) for k in range(4)]) for n in range(count)
    ]


def names(documents):
    return {sentence.tokens[0] for sentence in sentences_of(documents)}


def test_the_dev_split_shares_no_sentence_and_takes_no_type_from_train():
    sentences = [Sentence([f"w{n % 40}"], [Span(0, 1, "RARE" if n % 40 == 7 else "A")]) for n in range(80)]
    train, dev, _ = split_off_dev(Splits([Document([s]) for s in sentences], [], []), 0.5)
    assert (len(train), len(dev)) == (40, 40)
    assert not names(train) & names(dev)
    assert "RARE" in labels_of(sentences_of(train))


@pytest.mark.parametrize(
    ("count", "by_document", "whole"), [(40, True, True), (40, False, False), (10, True, False)]
)
def test_dev_is_cut_by_document_where_there_are_enough(count, by_document, whole):
    train, dev, _ = split_off_dev(Splits(stories(count), [], []), 0.1, by_document=by_document)
    assert (len(sentences_of(train)), len(sentences_of(dev))) == (3.6 * count, 0.4 * count)
    assert names(train).isdisjoint(names(dev)) == whole


def test_a_sentence_that_is_set_aside_keeps_its_raw_text(write):
    text = " ".join(f"We met Ulo{n} today." for n in range(10))
    spans = [[at, at + 4, "PER"] for at in range(7, len(text), 19)]
    data = load_data(TaggerConfig(train=str(write(json.dumps({"text": text, "label": spans}))), vectors=[]))
    (dev,) = data.splits.dev
    assert (dev.text[:10], len(dev.text), dev.entities) == ("We met Ulo", 18, [Span(7, 11, "PER")])
    assert [dev.text[a:b] for a, b in dev.sentences[0].offsets] == dev.sentences[0].tokens


def test_batches_know_their_documents(write):
    file = write("-DOCSTART- O\n\nA B-X\n\nb O\n\n-DOCSTART- O\n\nC B-X\n")
    config = TaggerConfig(train=str(file), dev=str(file), vectors=[])
    prepared = prepare(config, load_data(config))
    assert (
        [example.document for example in prepared.train]
        == prepared.encoded_dev.documents.tolist()
        == [0, 0, 1]
    )


def test_data_that_cannot_work_is_refused_before_training(write):
    with pytest.raises(KerasnerError, match="no entities"):
        load_data(TaggerConfig(train=str(write("a O\n"))))
    with pytest.raises(KerasnerError, match="none of the training types"):
        load_data(TaggerConfig(train=str(DEMO / "train.conll"), test=str(write("a B-GENE\n"))))


def test_missing_vectors_are_found_before_anything_is_read():
    with pytest.raises(KerasnerError, match="no vectors named 'en_core_web_xl'"):
        load_data(TaggerConfig(train="absent.txt", vectors=["glove", "en_core_web_xl"]))
