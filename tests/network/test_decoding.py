"""Every decoder against every legal path, and document context."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from kerasner.network.context import pooling_keys, with_context
from kerasner.network.decoders import DECODERS, DecoderSettings, decoder_for
from kerasner.network.decoders.full_viterbi import decode_sentences
from kerasner.network.decoders.roles import Candidates, role_order
from kerasner.network.weights import WeightStore
from kerasner.text.tags import bioes_tags, to_bioes
from kerasner.training.calibration.context import prior_context
from support import legal_paths

TAGS = np.array(bioes_tags("01"))[role_order(2)].tolist()
PATHS = {size: np.array(legal_paths(TAGS, size)) for size in (1, 2, 3, 4)}


def decoder_and_weights(transitions, rng):
    weights = {
        f"crf/{name}": rng.normal(size=size)
        for name, size in (("transitions", (9, 9)), ("start", 9), ("end", 9))
    }
    weights["crf/adjacency"] = np.array(rng.uniform(-3, 3))
    return decoder_for(DecoderSettings(transitions=transitions), heads=1), WeightStore(weights)


@pytest.mark.parametrize("transitions", DECODERS)
@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(0, 999), st.sampled_from([0, 1.5]))
def test_entities_are_on_the_best_path_and_have_their_probability(transitions, lengths, seed, recall):
    rng, bounds = np.random.default_rng(seed), np.cumsum([0, *lengths, 1])
    emissions = rng.uniform(-2, 2, (bounds[-1], len(TAGS))).astype(np.float32)
    decoder, store = decoder_and_weights(transitions, rng)
    tokens = np.flatnonzero(
        np.r_[rng.random(bounds[-1] - 1) < 0.8, True] | (not decoder.has_token_probabilities)
    )
    found = decoder.find_entities(store, Candidates(tokens, emissions[tokens]), bounds, 2, np.float32(recall))
    found, matrix = list(zip(*found, strict=True)), decoder.transition_scores(store, 2)
    emissions[np.setdiff1d(np.arange(bounds[-1]), tokens), 1:] = -1e4
    for first, size in zip(bounds, np.diff(bounds), strict=False):
        paths = PATHS[size]
        framed = np.pad(paths, [(0, 0), (1, 1)], constant_values=9)
        scores = emissions[first + np.arange(size), paths].sum(1) + matrix[framed[:, :-1], framed[:, 1:]].sum(
            1
        )
        own = {(a - first, b - first, str(k)): p for a, b, k, p in found if first <= a < first + size}
        best = paths[(scores - recall * (paths == 0).sum(1)).argmax()]
        assert to_bioes(own, size) == [TAGS[tag] for tag in best]
        for (start, end, _), chance in own.items():
            agree = (paths[:, start:end] == best[start:end]).all(1)
            assert chance == pytest.approx(np.exp(logsumexp(scores[agree]) - logsumexp(scores)), abs=1e-4)


@pytest.mark.parametrize("transitions", [False, "shared"])
@pytest.mark.parametrize("spread", [0.5, 4.0])
def test_linear_decoding_agrees_with_the_textbook_on_a_long_text_with_long_sentences(transitions, spread):
    rng = np.random.default_rng(0)
    bounds = np.cumsum([0, 150, *rng.integers(1, 30, 40)])
    emissions = rng.normal(0, spread, (bounds[-1], len(TAGS))).astype(np.float32)
    (decoder, store), given = decoder_and_weights(transitions, rng), (bounds, 2, np.float32(1))
    found = decoder.find_entities(store, Candidates(np.arange(len(emissions)), emissions), *given)
    expected = decode_sentences(emissions, *given, decoder.transition_scores(store, 2))
    assert len(found.starts) > 100
    np.testing.assert_equal(found[:3], expected[:3])
    np.testing.assert_allclose(found.scores, expected.scores, atol=2e-4)


def readings(*rows):
    """Emissions that favour the given tags by the given margins."""
    emissions = np.zeros((len(rows), len(TAGS)), np.float32)
    for at, row in enumerate(rows):
        for tag, margin in row.items():
            emissions[at, TAGS.index(tag)] = margin
    return emissions


def test_a_doubtful_use_follows_a_sure_one_in_its_document_only():
    sure, doubtful, other_meaning = {"E-0": 12}, {"S-1": 6, "S-0": 5.5}, {"S-1": 12}
    emissions = readings(sure, doubtful, other_meaning, doubtful, sure, doubtful)
    words, documents = np.array([7, 7, 8, 7, 8, 9]), np.array([0, 0, 0, 1, 0, 0])
    keys = pooling_keys(words, documents, np.arange(7))
    changed = with_context(Candidates(np.arange(6), emissions), keys, prior_context(2))
    assert [TAGS[tag] for tag in changed.argmax(1)] == ["E-0", "S-0", "S-1", "S-1", "E-0", "S-1"]
    np.testing.assert_equal(changed[[3, 5]], emissions[[3, 5]])
