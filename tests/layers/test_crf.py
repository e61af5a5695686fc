import itertools
import json

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from kerasner.layers import CRF
from kerasner.text.tags import bioes_tags
from support import CASES, legal_paths

TAGS = bioes_tags(["X"])


def random_crf(rng, tags):
    crf = CRF(tags=tags)
    crf.build((None, None, len(TAGS)))
    crf.set_weights([rng.normal(size=weight.shape) for weight in crf.weights])
    return crf


@settings(max_examples=20)
@given(
    st.lists(st.integers(1, 4), min_size=1, max_size=3),
    st.booleans(),
    st.sampled_from([1, 20]),
    st.integers(0, 99),
)
def test_against_every_path(lengths, constrained, scale, seed):
    rng = np.random.default_rng(seed)
    crf = random_crf(rng, TAGS if constrained else ())
    transitions, start, end = crf.get_weights()
    emissions = tf.constant(rng.normal(0, scale, (len(lengths), max(lengths) + 1, len(TAGS))), tf.float32)
    tags = np.zeros(emissions.shape[:2], int)
    everything = []
    for row, length in enumerate(lengths):
        paths = np.array(
            legal_paths(TAGS, length) if constrained else list(itertools.product(range(5), repeat=length))
        )
        scores = (
            emissions.numpy()[row, np.arange(length), paths].sum(1) + start[paths[:, 0]] + end[paths[:, -1]]
        )
        scores += transitions[paths[:, :-1], paths[:, 1:]].sum(1)
        pick = rng.integers(len(paths))
        tags[row, :length] = paths[pick]
        everything.append((paths, scores - logsumexp(scores), pick))
    with tf.GradientTape() as tape:
        tape.watch(emissions)
        likelihood = crf.log_likelihood(emissions, tags, lengths)
    by_emission, by_move = tape.gradient(likelihood, [emissions, crf.transitions])
    best, marginals = crf.viterbi(emissions, lengths).numpy(), crf.marginals(emissions, lengths).numpy()
    moves = np.zeros((5, 5))
    for row, (paths, log_p, pick) in enumerate(everything):
        length, hot = paths.shape[1], np.eye(5)[paths]
        expected = np.einsum("p,ptk->tk", np.exp(log_p), hot)
        assert likelihood[row].numpy() == pytest.approx(log_p[pick], abs=1e-3)
        assert best[row].tolist() == [*paths[log_p.argmax()], *[0] * (best.shape[1] - length)]
        np.testing.assert_allclose(marginals[row, :length], expected, atol=1e-4)
        np.testing.assert_allclose(by_emission[row, :length], hot[pick] - expected, atol=1e-4)
        assert not marginals[row, length:].any() and not by_emission[row, length:].numpy().any()
        pairs = np.einsum("pti,ptj->pij", hot[:, :-1], hot[:, 1:])
        moves += pairs[pick] - np.einsum("p,pij->ij", np.exp(log_p), pairs)
    np.testing.assert_allclose(by_move, moves, atol=1e-4)


@pytest.mark.parametrize("case", json.loads((CASES / "tfa.json").read_text())["cases"])
def test_against_tensorflow_addons(case):
    emissions, lengths = tf.constant(case["emissions"]), case["lengths"]
    crf = CRF()
    crf.build(emissions.shape)
    crf.transitions.assign(np.array(case["transitions"]))
    real = tf.sequence_mask(lengths).numpy()
    np.testing.assert_allclose(
        crf.log_likelihood(emissions, case["tags"], lengths), case["log_likelihood"], atol=1e-4
    )
    np.testing.assert_allclose(crf.marginals(emissions, lengths), case["marginals"], atol=1e-4)
    np.testing.assert_array_equal(
        crf.viterbi(emissions, lengths).numpy()[real], np.array(case["decode"])[real]
    )
