import random
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from kerasner.data.corpus import Sentence
from kerasner.text.tags import Span
from kerasner.training.augment import favour_entities


@given(st.integers(0, 30), st.integers(0, 30), st.floats(0, 0.99))
def test_favouring_entities_keeps_every_entity_and_the_size_of_the_epoch(named, plain, share):
    sentences = [Sentence([f"N{n}"], [Span(0, 1, "PER")]) for n in range(named)]
    sentences += [Sentence([f"w{n}"], []) for n in range(plain)]
    drawn = favour_entities(sentences, share, random.Random(0))
    uses = Counter(sentence.tokens[0] for sentence in drawn if sentence.spans)
    assert len(drawn) == named + plain
    assert len(uses) == named
    assert set(uses.values()) <= {1, 2}
    assert uses.total() == min(max(int(share * len(drawn)), named), 2 * named)
