import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasner.config.settings import TaggerConfig
from kerasner.corpus.types import Sentence
from kerasner.text.tags import Span
from kerasner.training.augment import Augmenter, favour_entities, replace_names
from kerasner.training.batches import Example

ADA = Example(Sentence(["Ada", "saw", "Oslo"], [Span(0, 1, "PER"), Span(2, 3, "LOC")]), 7)
ULO = Example(Sentence(["Ulo", "Kest"], [Span(0, 2, "PER")]), 8)


def augmented(**settings):
    config = TaggerConfig(**{"swap_names": 0.0, "lower_case": 0.0, "upper_case": 0.0} | settings)
    return Augmenter(config.sized_for(2), [ADA] * 50 + [ULO])([ADA] * 2000, random.Random(0))


@given(st.integers(0, 30), st.integers(0, 30), st.floats(0, 0.99))
def test_favouring_entities_keeps_every_entity_and_the_size_of_the_epoch(named, plain, share):
    examples = [Example(Sentence([f"N{n}"], [Span(0, 1, "PER")]), n) for n in range(named)]
    examples += [Example(Sentence([f"w{n}"], []), n) for n in range(plain)]
    drawn = favour_entities(examples, share, random.Random(0))
    uses = Counter(sentence.tokens[0] for sentence, _ in drawn if sentence.spans)
    assert len(drawn) == named + plain
    assert len(uses) == named
    assert set(uses.values()) <= {1, 2}
    assert uses.total() == min(max(int(share * len(drawn)), named), 2 * named)


def test_a_name_is_swapped_for_any_of_its_type_however_rare():
    drawn = Counter((*s.tokens, *s.tags, document) for s, document in augmented(swap_names=0.6))
    swapped = ("Ulo", "Kest", "saw", "Oslo", "B-PER", "I-PER", "O", "B-LOC", 7)
    assert drawn.keys() == {swapped, ("Ada", "saw", "Oslo", "B-PER", "O", "B-LOC", 7)}
    assert drawn[swapped] == pytest.approx(600, abs=60)


def test_whole_sentences_are_recased_at_their_rates():
    drawn = augmented(lower_case=0.2, upper_case=0.1)
    counts = Counter(" ".join(sentence.tokens) for sentence, _ in drawn)
    assert counts == pytest.approx({"Ada saw Oslo": 1400, "ada saw oslo": 400, "ADA SAW OSLO": 200}, abs=60)
    assert all(sentence.spans == ADA.sentence.spans for sentence, _ in drawn)


def test_uncertain_tags_move_with_their_tokens_and_keep_their_names():
    weights = {1: {}, 2: {"S-LOC": 0.6, "O": 0.4}}
    sentence = Sentence(ADA.sentence.tokens, ADA.sentence.spans, uncertain=weights)
    swapped = replace_names(sentence, lambda name, label: ["Ulo", "Kest"])
    assert swapped.tokens == ["Ulo", "Kest", "saw", "Oslo"]
    assert swapped.uncertain == {2: weights[1], 3: weights[2]}


def test_a_list_supplies_more_names_to_swap_in():
    augment = Augmenter(TaggerConfig(swap_names=0.9).sized_for(2), [ADA], {"LOC": [("La", "Paz")]})
    drawn = augment([ADA] * 100, random.Random(0))
    assert {s.text_of(s.spans[1]).title() for s, _ in drawn} == {"Oslo", "La Paz"}
